import { z } from "zod";
import type { Remote, RemoteStatus } from "#shared/destinations";
import type { Access, Target } from "../kit/define";
import { type Page, readEveryPage } from "../kit/pages";
import { callGraph } from "./graph";
import type { Settings } from "./settings";

/** The subtype of an audience that is filled from a customer file. */
const CUSTOMER_FILE = "CUSTOM";

/** Codes from 400 up are warnings and errors, but for these: being replaced, and still filling. */
const BUSY_CODES = [414, 441];

const pageSchema = z.object({
  data: z.array(z.object({ id: z.string(), name: z.string(), subtype: z.string().optional() })),
  paging: z
    .union([
      z.object({ next: z.string(), cursors: z.object({ after: z.string() }) }),
      z.object({ next: z.undefined().optional() }),
    ])
    .optional(),
});

const statusSchema = z.object({
  id: z.string(),
  operation_status: z.object({ code: z.number(), description: z.string().optional() }).optional(),
  approximate_count_lower_bound: z.number().default(-1),
  approximate_count_upper_bound: z.number().default(-1),
});

function pathOfAudiences({ accountId }: Settings): string {
  return `/act_${accountId.replace("act_", "")}/customaudiences`;
}

export async function readAudiences(
  access: Access<Settings>,
  after?: string,
): Promise<Page<Remote>> {
  const query = { fields: "id,name,subtype", limit: "100", after };
  const path = pathOfAudiences(access.settings);
  const { data, paging } = await callGraph(access, { path, query }, pageSchema);
  return {
    items: data.flatMap(({ id, name, subtype }) => (subtype === CUSTOMER_FILE ? { id, name } : [])),
    next: paging?.next === undefined ? undefined : paging.cursors.after,
  };
}

export function listAudiences(access: Access<Settings>): Promise<Remote[]> {
  return readEveryPage((after) => readAudiences(access, after));
}

export async function createAudience(access: Access<Settings>, name: string): Promise<Remote> {
  const body = { name, subtype: CUSTOMER_FILE, customer_file_source: "USER_PROVIDED_ONLY" };
  const { id } = await callGraph(
    access,
    { method: "POST", path: pathOfAudiences(access.settings), body },
    z.object({ id: z.string() }),
  );
  return { id, name };
}

export async function readStatus(target: Target<Settings>): Promise<RemoteStatus> {
  const path = `/${encodeURIComponent(target.remote.id)}`;
  const query = { fields: Object.keys(statusSchema.shape).join() };
  const {
    operation_status: status,
    approximate_count_lower_bound: low,
    approximate_count_upper_bound: high,
  } = await callGraph(target, { path, query }, statusSchema);
  return {
    ...(status && {
      state: status.description ?? String(status.code),
      isTrouble: status.code >= 400 && !BUSY_CODES.includes(status.code),
    }),
    // Meta gives -1 for a size that it does not know.
    ...(low >= 0 && high >= 0 && { size: { low, high } }),
  };
}
