// Segment's HTTP tracking protocol.
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { cors } from "hono/cors";
import { auth as readBasic } from "hono/utils/basic-auth";
import { requireScope } from "../../auth/actor";
import type { Authenticator } from "../../auth/authenticate";
import { problemResponse } from "../../http/problem";
import { CorralError } from "../../shared/errors";
import { EVENT_LIMITS } from "../../shared/events";
import type { Stores } from "../../stores";
import { describeFailure } from "../../trpc/failure";
import { Intake } from "./intake";
import { isFields, readMessage } from "./messages";

/** The browser library shortens each name to its first letter. */
const CALLS = ["batch", "track", "identify", "page", "screen", "group", "alias"];

const utf8 = new TextDecoder("utf-8", { fatal: true });

function parseBody(bytes: ArrayBuffer): Record<string, unknown> {
  try {
    const body: unknown = JSON.parse(utf8.decode(bytes));
    if (!isFields(body)) throw new Error("It must be an object");
    return body;
  } catch (error) {
    throw new CorralError("request.notJson", { reason: (error as Error).message });
  }
}

function keyOf(request: Request, { writeKey }: Record<string, unknown>): string {
  const key =
    (typeof writeKey === "string" && writeKey) ||
    readBasic(request)?.username ||
    request.headers.get("authorization")?.match(/^Bearer +(.+)$/i)?.[1];
  if (!key) throw new CorralError("tracking.noKey");
  return key;
}

function refuseBatch(): never {
  throw new CorralError("tracking.badBatch", {
    messages: EVENT_LIMITS.batchMessages,
    megabytes: EVENT_LIMITS.batchBytes / 2 ** 20,
  });
}

export function createTrackingRoutes(stores: Stores, authenticator: Authenticator): Hono {
  const intake = new Intake(stores);
  const app = new Hono();
  // No cookie is honoured here, so any page may call.
  app.use(cors({ allowMethods: ["POST"], maxAge: 86_400 }));
  app.use(bodyLimit({ maxSize: EVENT_LIMITS.batchBytes, onError: refuseBatch }));

  for (const call of CALLS) {
    app.on("POST", [`/${call}`, `/${call[0]}`], async (context) => {
      const receivedAt = Date.now();
      const bytes = await context.req.arrayBuffer();
      const body = parseBody(bytes);
      const actor = await authenticator.byKey(keyOf(context.req.raw, body));
      requireScope(actor, "events:write");

      const given = call === "batch" ? body.batch : [{ ...body, type: call }];
      if (!Array.isArray(given) || given.length > EVENT_LIMITS.batchMessages) refuseBatch();
      const envelope = {
        sender: actor.name,
        receivedAt,
        sentAt: body.sentAt,
        context: body.context,
      };
      const messages = given.map((message) => readMessage(message, envelope));
      await intake.accept(messages, bytes.byteLength).catch((cause: unknown) => {
        const { code, message } = describeFailure(cause);
        // Senders retry only what looks like the server's fault.
        throw code === "tracking.overloaded"
          ? cause
          : new CorralError("tracking.notStored", { reason: message }, { cause });
      });
      return context.json({ success: true });
    });
  }
  app.onError((error) => {
    const failure = describeFailure(error);
    return problemResponse(failure, failure.status >= 429 ? { "retry-after": "1" } : {});
  });
  return app;
}
