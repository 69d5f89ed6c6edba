// Lists and who is on them. Nothing here carries consent, so nobody is subscribed or unsuppressed.

import { z } from "zod";
import type { Remote } from "#shared/destinations";
import type { Access, Answer, Batch, Rejection, Target } from "../kit/define";
import { BadRows, Unavailable } from "../kit/failures";
import { describeReply } from "../kit/request";
import { ask, dataOf, failureOfReply, faultsUnder, readAll } from "./client";
import { createMissing, faultOf } from "./imports";
import { lookUp, profilesOf } from "./profiles";
import { type Progress, withProgress } from "./progress";
import type { Settings } from "./settings";

/** One call takes 1,000 profiles, and a row to remove may have one for its address and one for its phone. */
export const BATCH_SIZE = 500;

const listSchema = z
  .object({ id: z.string(), attributes: z.object({ name: z.string() }) })
  .transform(({ id, attributes }): Remote => ({ id, name: attributes.name }));

export async function checkAccess(access: Access<Settings>): Promise<void> {
  for (const path of ["/lists", "/profiles"])
    dataOf(await ask(access, { path, query: { "page[size]": "1" } }), z.array(z.unknown()));
}

export function listLists(access: Access<Settings>): Promise<Remote[]> {
  return readAll(access, { path: "/lists" }, listSchema);
}

export async function createList(access: Access<Settings>, name: string): Promise<Remote> {
  const data = { type: "list", attributes: { name } };
  return dataOf(await ask(access, { method: "POST", path: "/lists", data }), listSchema);
}

async function changeMembers(
  target: Target<Settings>,
  method: "POST" | "DELETE",
  profilesByRow: readonly string[][],
): Promise<void> {
  const ids = [...new Set(profilesByRow.flat())];
  if (ids.length === 0) return;
  const path = `/lists/${encodeURIComponent(target.remote.id)}/relationships/profiles`;
  const data = ids.map((id) => ({ type: "profile", id }));
  const reply = await ask(target, { method, path, data });
  if (reply.status === 204) return;
  if (reply.ok) throw new Unavailable(`An unexpected reply: ${describeReply(reply)}`);
  const failure = failureOfReply(reply);
  const faults = faultsUnder(reply, "/data");
  if (faults.size === 0) throw failure;
  // The profile may have been merged or deleted since it was looked up, and another may take its place.
  const named = profilesByRow.flatMap((own, index) => {
    const reason = own.map((id) => faults.get(ids.indexOf(id))).find(Boolean);
    return reason ? { index, reason, mayPass: true } : [];
  });
  throw new BadRows(failure.message, named);
}

async function add(target: Target<Settings>, progress: Progress, { rows }: Batch): Promise<Answer> {
  if (target.settings.createsProfiles) await createMissing(target, progress, rows);
  const bestMatches = rows.map((row) => profilesOf(progress, row).slice(0, 1));
  await changeMembers(target, "POST", bestMatches);
  const rejected = rows.flatMap((row, index): Rejection[] => {
    if (bestMatches[index]?.length) return [];
    const reason = faultOf(progress, row);
    return [reason ? { index, reason } : { index, reason: "No profile at Klaviyo", mayPass: true }];
  });
  return { rejected };
}

export function sendMembers(target: Target<Settings>, batch: Batch): Promise<Answer> {
  return withProgress(target, batch, async (progress) => {
    await lookUp(target, progress, batch.rows);
    if (batch.action !== "remove") return add(target, progress, batch);
    // The best match may have been another when the row was added, so every match is removed.
    const matches = batch.rows.map((row) => profilesOf(progress, row));
    await changeMembers(target, "DELETE", matches);
    return {};
  });
}
