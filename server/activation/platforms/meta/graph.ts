// Calls to the Graph API, and what its errors mean.

import { createHmac } from "node:crypto";
import { attempt } from "es-toolkit";
import { z } from "zod";
import type { Access } from "../kit/define";
import { type Query, urlAt } from "../kit/endpoint";
import { Denied, type PlatformFailure, Stopped, Throttled, Unavailable } from "../kit/failures";
import { failureOf, parseReply, type Reply, request } from "../kit/request";
import type { Settings } from "./settings";

const VERSION = "v25.0";

const TEMPORARY = [1, 2];
const THROTTLES = [4, 17, 613, 80003, 80004];
const DEAD_TOKEN = [102, 190];
const TERMS_NOT_ACCEPTED = 1870090;
const BEING_REPLACED = 1870145;

/** How long Meta blocks an app that has used up its points, with and without Full access. */
const BLOCK_MS = { full: 60_000, limited: 300_000 };

const errorSchema = z.object({
  error: z.object({
    code: z.number(),
    error_subcode: z.number().optional(),
    message: z.string().optional(),
    error_user_msg: z.string().optional(),
    is_transient: z.boolean().optional(),
  }),
});

const usageSchema = z.object({
  estimated_time_to_regain_access: z.number().default(0),
  reset_time_duration: z.number().default(0),
  ads_api_access_tier: z.string().optional(),
});
type Usage = z.infer<typeof usageSchema>;

function usagesOf({ headers }: Reply): Usage[] {
  const read = (name: string): unknown => attempt(() => JSON.parse(headers.get(name) ?? ""))[1];
  const byBusiness = z
    .record(z.string(), z.array(usageSchema))
    .safeParse(read("x-business-use-case-usage"));
  const ofAccount = usageSchema.safeParse(read("x-ad-account-usage"));
  return [...Object.values(byBusiness.data ?? {}), ofAccount.data ?? []].flat();
}

/** Each header is about one limit, and says 0 when it is another that was reached. */
function waitOf(reply: Reply): number {
  const usages = usagesOf(reply);
  const waits = usages.flatMap((usage) => [
    usage.estimated_time_to_regain_access * 60_000,
    usage.reset_time_duration * 1000,
  ]);
  const hasFullAccess = usages.some((usage) => usage.ads_api_access_tier === "standard_access");
  return Math.ceil(Math.max(0, ...waits)) || BLOCK_MS[hasFullAccess ? "full" : "limited"];
}

/** Meta answers most errors with HTTP 400, so only the code tells them apart. */
function failureOfError(reply: Reply, { error }: z.infer<typeof errorSchema>): PlatformFailure {
  const { code, error_subcode: subcode } = error;
  const words = [error.message, error.error_user_msg].filter(Boolean).join(": ");
  const reason = `${words} (code ${subcode ? `${code}/${subcode}` : code})`;
  if (THROTTLES.includes(code)) return new Throttled(reason, waitOf(reply));
  if (subcode === BEING_REPLACED) return new Throttled(reason, BLOCK_MS.limited);
  if (subcode === TERMS_NOT_ACCEPTED) return new Stopped(reason);
  const lacksPermission = code === 10 || (code >= 200 && code <= 299);
  if (DEAD_TOKEN.includes(code) || lacksPermission) return new Denied(reason);
  if (TEMPORARY.includes(code) || error.is_transient) return new Unavailable(reason);
  return new Stopped(reason);
}

interface Call {
  readonly method?: "POST" | "DELETE";
  readonly path: string;
  readonly query?: Query;
  readonly body?: object;
}

export async function callGraph<Schema extends z.ZodType>(
  access: Access<Settings>,
  { method, path, query, body }: Call,
  schema: Schema,
): Promise<z.output<Schema>> {
  const { endpoint, accessToken, appSecret } = access.settings;
  const proof = appSecret
    ? { appsecret_proof: createHmac("sha256", appSecret).update(accessToken).digest("hex") }
    : {};
  const url = urlAt(endpoint, `/${VERSION}${path}`, body ? query : { ...query, ...proof });
  const reply = await request(access, url, {
    method,
    headers: {
      authorization: `Bearer ${accessToken}`,
      ...(body && { "content-type": "application/json" }),
    },
    body: body && JSON.stringify({ ...body, ...proof }),
  });
  const refusal = errorSchema.safeParse(reply.json);
  if (refusal.success) throw failureOfError(reply, refusal.data);
  if (!reply.ok) throw failureOf(reply);
  return parseReply(reply, schema);
}
