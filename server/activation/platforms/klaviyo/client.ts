// Calls to Klaviyo's API, and what its errors mean.

import { z } from "zod";
import type { Access } from "../kit/define";
import { type Query, urlAt } from "../kit/endpoint";
import { BadRows, type PlatformFailure, Unavailable } from "../kit/failures";
import { readEveryPage } from "../kit/pages";
import { failureOf, parseReply, type Reply, request } from "../kit/request";
import type { Settings } from "./settings";

const REVISION = "2026-07-15";
const JSON_API = "application/vnd.api+json";
const CURSOR = "page[cursor]";

export const faultSchema = z.object({
  title: z.string().nullish(),
  detail: z.string().nullish(),
  source: z.object({ pointer: z.string().nullish(), parameter: z.string().nullish() }).nullish(),
});
type Fault = z.infer<typeof faultSchema>;

export function describeFault({ title, detail }: Fault): string {
  return detail || title || "Invalid";
}

function faultsOf({ json }: Reply): Fault[] {
  return z.object({ errors: z.array(faultSchema) }).safeParse(json).data?.errors ?? [];
}

/** By index, why each entry of the body's array at `pointer` kept the request from being taken. */
export function faultsUnder(reply: Reply, pointer: string): Map<number, string> {
  const faults = reply.status === 400 ? faultsOf(reply) : [];
  const entry = new RegExp(`^${pointer}/(\\d+)(/|$)`);
  return new Map(
    faults.flatMap((fault) => {
      const index = entry.exec(fault.source?.pointer ?? "")?.[1];
      return index ? [[Number(index), describeFault(fault)] as const] : [];
    }),
  );
}

export function failureOfReply(reply: Reply): PlatformFailure {
  const faults = faultsOf(reply);
  if (faults.length === 0) return failureOf(reply);
  const reason = `HTTP ${reply.status} ${faults.slice(0, 3).map(describeFault).join(" ")}`;
  // The only filters that are sent are made of members' IDs.
  const isAboutIds = faults.every(({ source }) => source?.parameter === "filter");
  return reply.status === 400 && isAboutIds ? new BadRows(reason) : failureOf(reply, reason);
}

interface Call {
  readonly method?: "POST" | "DELETE";
  readonly path: string;
  readonly query?: Query;
  readonly data?: object;
}

/** Gives the reply, whether or not it is a failure. */
export function ask(access: Access<Settings>, { method, path, query, data }: Call): Promise<Reply> {
  const { endpoint, apiKey } = access.settings;
  return request(access, urlAt(endpoint, `/api${path}`, query), {
    method,
    headers: {
      authorization: `Klaviyo-API-Key ${apiKey}`,
      revision: REVISION,
      accept: JSON_API,
      ...(data && { "content-type": JSON_API }),
    },
    body: data && JSON.stringify({ data }),
  });
}

export function dataOf<Data>(reply: Reply, schema: z.ZodType<Data>): Data {
  if (!reply.ok) throw failureOfReply(reply);
  return parseReply(reply, z.object({ data: schema })).data;
}

/** Only the cursor is taken from the link to the next page. */
function cursorOf(reply: Reply): string | undefined {
  const linksSchema = z.object({ links: z.object({ next: z.url().nullish() }).nullish() });
  const next = parseReply(reply, linksSchema).links?.next;
  if (!next) return undefined;
  const cursor = new URL(next).searchParams.get(CURSOR);
  if (!cursor) throw new Unavailable("The link to the next page has no cursor");
  return cursor;
}

export function readAll<Item>(
  access: Access<Settings>,
  { path, query }: Call,
  schema: z.ZodType<Item>,
): Promise<Item[]> {
  return readEveryPage(async (cursor) => {
    const reply = await ask(access, { path, query: { ...query, [CURSOR]: cursor } });
    return { items: dataOf(reply, z.array(schema)), next: cursorOf(reply) };
  });
}
