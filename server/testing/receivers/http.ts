import { randomBytes } from "node:crypto";
import { Hono } from "hono";
import { Webhook } from "standardwebhooks";
import { type Receiver, serveOnLoopback } from "./receiver";

interface Member {
  id: string;
  ids?: Record<string, string[]>;
  tags?: Record<string, unknown>;
}

interface Body extends Record<"added" | "removed" | "changed", Member[]> {
  type: string;
  audience: string;
}

/** Verifies each signature, and turns down a whole batch for one bad row without saying which. */
export async function startHttpReceiver() {
  const secret = `whsec_${randomBytes(32).toString("base64")}`;
  const audiences = new Map<string, Map<string, Member>>();
  let throttles = 0;

  const app = new Hono().post("/", async ({ req }) => {
    const text = await req.text();
    try {
      new Webhook(secret).verify(text, req.header());
    } catch {
      return new Response("Wrong signature", { status: 401 });
    }
    const body: Body = JSON.parse(text);
    receiver.calls.push({ id: req.header("webhook-id"), at: Date.now(), text, body });
    const scripted = await receiver.answer?.(body);
    if (scripted) return scripted;
    if (throttles-- > 0)
      return new Response(null, { status: 429, headers: { "retry-after": "0" } });
    const bad = [...body.added, ...body.changed].find(({ id }) => receiver.refused.has(id));
    if (bad) return new Response(`${bad.id} is not welcome`, { status: 422 });

    const members = receiver.records(body.audience);
    for (const { id } of body.removed) members.delete(id);
    for (const { id } of body.changed)
      if (!members.has(id)) receiver.violations.push(`${id} was changed, but never added`);
    for (const member of [...body.added, ...body.changed]) members.set(member.id, member);
    if (body.type === "audience.changed") await receiver.onChange?.();
    return new Response(null, { status: 204 });
  });
  const { url, close } = await serveOnLoopback(app);

  const receiver = {
    settings: { type: "http", url, secret },
    calls: [] as { id?: string; at: number; text: string; body: Body }[],
    /** What it returns is the answer, in place of the usual one. */
    answer: undefined as
      | ((body: Body) => Promise<Response | undefined> | Response | undefined)
      | undefined,
    records(name: string): Map<string, Member> {
      if (!audiences.has(name)) audiences.set(name, new Map());
      return audiences.get(name) as Map<string, Member>;
    },
    members: (name: string): string[] => [...receiver.records(name).keys()],
    refused: new Set<string>(),
    throttle(requests: number) {
      throttles = requests;
    },
    onChange: undefined as Receiver["onChange"],
    process() {},
    violations: [] as string[],
    close,
  };
  return receiver;
}
