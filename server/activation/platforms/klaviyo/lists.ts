// Lists and who is on them. Nothing here carries consent, so nobody is subscribed or unsuppressed.

import { chunk } from "es-toolkit";
import { z } from "zod";
import type { Remote } from "#shared/destinations";
import type { Access, Answer, Batch, Rejection, Target } from "../kit/define";
import { BadRows, Unavailable } from "../kit/failures";
import { describeReply } from "../kit/request";
import { ask, dataOf, failureOfReply, faultsUnder, readAll } from "./client";
import { createMissing, faultOf } from "./imports";
import { findExisting, lookUp, profilesOf } from "./profiles";
import { type Progress, withProgress } from "./progress";
import type { Settings } from "./settings";

const PROFILES_PER_CALL = 1000;
/** A row to remove may have two profiles: the one that was added, and the one that has its address now. */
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
  for (const ids of chunk([...new Set(profilesByRow.flat())], PROFILES_PER_CALL))
    await changeSome(target, method, profilesByRow, ids);
}

async function changeSome(
  target: Target<Settings>,
  method: "POST" | "DELETE",
  profilesByRow: readonly string[][],
  ids: readonly string[],
): Promise<void> {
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

async function add(
  target: Target<Settings>,
  progress: Progress,
  { rows, keys }: Batch,
): Promise<Answer> {
  if (target.settings.createsProfiles) await createMissing(target, progress, rows);
  const matches = rows.map((row) => profilesOf(progress, row));
  // Before they are added, so that a kill leaves nobody on the list who could not be found again.
  await keys.remember(rows, matches);
  await changeMembers(target, "POST", matches);
  const rejected = rows.flatMap((row, index): Rejection[] => {
    if (matches[index]?.length) return [];
    const reason = faultOf(progress, row);
    return [reason ? { index, reason } : { index, reason: "No profile at Klaviyo", mayPass: true }];
  });
  return { rejected };
}

/** A profile's address may have changed at Klaviyo since it was added. */
async function remove(
  target: Target<Settings>,
  progress: Progress,
  { rows, keys }: Batch,
): Promise<Answer> {
  const matches = rows.map((row) => profilesOf(progress, row));
  const added = await keys.recall(rows);
  const moved = added.map((own, index) => own.filter((id) => !matches[index]?.includes(id)));
  const existing = new Set(await findExisting(target, progress, moved.flat()));
  const profiles = moved.map((own, index) => [
    ...(matches[index] ?? []),
    ...own.filter((id) => existing.has(id)),
  ]);
  await changeMembers(target, "DELETE", profiles);
  await keys.forget(rows);
  return {};
}

export function sendMembers(target: Target<Settings>, batch: Batch): Promise<Answer> {
  return withProgress(target, batch, async (progress) => {
    await lookUp(target, progress, batch.rows);
    return (batch.action === "remove" ? remove : add)(target, progress, batch);
  });
}
