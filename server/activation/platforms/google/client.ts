// Calls to the Data Manager API, and what its errors mean.

import { z } from "zod";
import type { Access } from "../kit/define";
import { type Query, urlAt } from "../kit/endpoint";
import { BadRows, type PlatformFailure, Stopped, Throttled, Unavailable } from "../kit/failures";
import { failureOf, parseReply, type Reply, request, retryAfterMs } from "../kit/request";
import { withShortLivedToken } from "../kit/tokens";
import { grantToken } from "./key-file";
import type { Settings } from "./settings";

const TEMPORARY = ["UNAVAILABLE", "DEADLINE_EXCEEDED", "INTERNAL", "UNKNOWN", "ABORTED"];

/** The path is `audience_members.audience_members[3].user_data…`, in either style of names. */
const MEMBER_PATH = /audience_?members\[(\d+)\]/i;

const violationSchema = z.object({
  field: z.string().default(""),
  description: z.string().optional(),
  reason: z.string().optional(),
});
type Violation = z.infer<typeof violationSchema>;

const errorSchema = z.object({
  error: z.object({
    status: z.string(),
    message: z.string().default(""),
    details: z
      .array(
        z.object({
          fieldViolations: z.array(violationSchema).default([]),
          retryDelay: z.string().optional(),
        }),
      )
      .default([]),
  }),
});

/** What was asked for does not exist, or no longer does. */
export class NotFound extends Stopped {}

function describeViolation({ reason, description }: Violation): string {
  return [reason, description].filter(Boolean).join(": ") || "Invalid";
}

/** Rows are at fault only if nothing else is: a wrong list must not get its members rejected. */
function failureOfViolations(reason: string, violations: readonly Violation[]): PlatformFailure {
  const general = violations.find(({ field }) => !/audience_?members/i.test(field));
  if (general) {
    const Failure = general.reason === "INVALID_REQUEST_ID" ? NotFound : Stopped;
    return new Failure(`${reason} (${general.field}: ${describeViolation(general)})`);
  }
  const faults = new Map<number, string>();
  for (const violation of violations) {
    const index = MEMBER_PATH.exec(violation.field)?.[1];
    if (index) faults.set(Number(index), describeViolation(violation));
  }
  const named = [...faults].map(([index, fault]) => ({ index, reason: fault }));
  return new BadRows(reason, named);
}

function failureOfReply(reply: Reply): PlatformFailure {
  const { error } = errorSchema.safeParse(reply.json).data ?? {};
  if (!error) return failureOf(reply);
  const { status, message, details } = error;
  const reason = `${status}: ${message}`;
  if (reply.status === 429) {
    const seconds = Number.parseFloat(details.find((each) => each.retryDelay)?.retryDelay ?? "");
    return new Throttled(reason, Number.isNaN(seconds) ? retryAfterMs(reply) : seconds * 1000);
  }
  if (TEMPORARY.includes(status)) return new Unavailable(reason);
  if (status === "NOT_FOUND") return new NotFound(reason);
  const violations = details.flatMap(({ fieldViolations }) => fieldViolations);
  if (reply.status === 400 && violations.length > 0) return failureOfViolations(reason, violations);
  return reply.status >= 500 ? new Stopped(reason) : failureOf(reply, reason);
}

interface Call {
  readonly path: string;
  readonly query?: Query;
  readonly headers?: Readonly<Record<string, string>>;
  /** With one, the call is a POST. */
  readonly body?: object;
}

export type Client = <Schema extends z.ZodType>(
  call: Call,
  schema: Schema,
) => Promise<z.output<Schema>>;

export function connect(access: Access<Settings>): Client {
  const { endpoint, keyFile } = access.settings;
  const authorized = withShortLivedToken(access, {
    grant: () => grantToken(access, keyFile),
    isDead: ({ status }) => status === 401,
  });
  return async ({ path, query, headers, body }, schema) => {
    const reply = await authorized((token) =>
      request(access, urlAt(endpoint, `/v1${path}`, query), {
        method: body ? "POST" : "GET",
        headers: {
          ...headers,
          authorization: `Bearer ${token}`,
          ...(body && { "content-type": "application/json" }),
        },
        body: body && JSON.stringify(body),
      }),
    );
    if (!reply.ok) throw failureOfReply(reply);
    return parseReply(reply, schema);
  };
}
