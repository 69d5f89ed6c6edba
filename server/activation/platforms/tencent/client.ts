// Calls to Tencent's Marketing API, and what its codes mean. It takes credentials only in the address.

import { randomBytes } from "node:crypto";
import { attempt } from "es-toolkit";
import { parse, stringify } from "lossless-json";
import { z } from "zod";
import type { Access } from "../kit/define";
import { type Query, urlAt } from "../kit/endpoint";
import { Denied, type PlatformFailure, Stopped, Throttled, Unavailable } from "../kit/failures";
import { failureOf, parseReply, type Reply, request } from "../kit/request";
import { type Grant, withShortLivedToken } from "../kit/tokens";
import type { Settings } from "./settings";

const TEMPORARY = [10000, 10001];
/** By code, how long the limit lasts, if Tencent says so. */
const THROTTLES: ReadonlyMap<number, number | undefined> = new Map([
  [11008, undefined],
  [11016, 1000],
  [11017, 60_000],
  [11018, 24 * 3_600_000],
  [11019, undefined],
]);
/** Expired, or replaced by a newer one. */
const DEAD_TOKEN = [11000, 11002];
const DENIALS = [...DEAD_TOKEN, 11004, 11005, 11007, 11010, 11012, 11014];

const outcomeSchema = z.object({
  code: z.number(),
  message: z.string().nullish(),
  message_cn: z.string().nullish(),
});

const grantSchema = z.object({
  data: z.object({
    access_token: z.string().min(1),
    access_token_expires_in: z.number(),
    refresh_token: z.string().optional(),
  }),
});

/** Tencent answers errors with HTTP 200 too. A code that is not listed above is an `Otherwise`. */
function requireSuccess(reply: Reply, Otherwise: typeof PlatformFailure): void {
  const { data: outcome } = outcomeSchema.safeParse(reply.json);
  if (!outcome?.code) {
    if (!reply.ok) throw failureOf(reply);
    parseReply(reply, outcomeSchema);
    return;
  }
  const { code, message, message_cn: inChinese } = outcome;
  const reason = [message, inChinese, `(code ${code})`].filter(Boolean).join(" ");
  if (THROTTLES.has(code)) throw new Throttled(reason, THROTTLES.get(code));
  if (TEMPORARY.includes(code) || reply.status >= 500) throw new Unavailable(reason);
  throw DENIALS.includes(code) ? new Denied(reason) : new Otherwise(reason);
}

async function grantToken(access: Access<Settings>, newest: string | undefined): Promise<Grant> {
  const { endpoint, clientId, clientSecret, refreshToken } = access.settings;
  const url = urlAt(endpoint, "/oauth/token", {
    client_id: clientId,
    client_secret: clientSecret,
    grant_type: "refresh_token",
    refresh_token: newest ?? refreshToken,
  });
  // A reply of another shape is quoted in the failure, and this one may hold tokens or repeat the address.
  const reply = { ...(await request(access, url)), text: "" };
  requireSuccess(reply, Denied);
  const { data } = parseReply(reply, grantSchema);
  return {
    accessToken: data.access_token,
    lifetimeSeconds: data.access_token_expires_in,
    refreshToken: data.refresh_token || undefined,
  };
}

interface Call {
  readonly path: string;
  readonly query?: Query;
  /** With one, the call is a POST. A `bigint` in it is written as a number. */
  readonly body?: FormData | Readonly<Record<string, string | bigint>>;
}

function initOf({ body }: Call): RequestInit {
  if (!body) return {};
  if (body instanceof FormData) return { method: "POST", body };
  return { method: "POST", body: stringify(body), headers: { "content-type": "application/json" } };
}

/** Gives the reply's `data`. Every number in it is text, so that no ID is rounded. */
export type Client = <Data>(call: Call, schema: z.ZodType<Data>) => Promise<Data>;

export function connect(access: Access<Settings>): Client {
  const authorized = withShortLivedToken(access, {
    grant: (refreshToken) => grantToken(access, refreshToken),
    isDead: ({ json }) => DEAD_TOKEN.includes(outcomeSchema.safeParse(json).data?.code ?? 0),
  });
  return async (call, schema) => {
    const reply = await authorized((token) => {
      const url = urlAt(access.settings.endpoint, `/v3.0${call.path}`, {
        ...call.query,
        access_token: token,
        timestamp: String(Math.floor(Date.now() / 1000)),
        nonce: randomBytes(16).toString("hex"),
      });
      return request(access, url, initOf(call));
    });
    requireSuccess(reply, Stopped);
    const [, json] = attempt(() => parse(reply.text, null, String));
    return parseReply({ ...reply, json }, z.object({ data: schema })).data;
  };
}
