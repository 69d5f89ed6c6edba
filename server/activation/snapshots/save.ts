import { z } from "zod";
import type { Actor } from "#kernel/actor/actor";
import { type StoredSet, storedSetOf } from "#kernel/catalog/catalog";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { finishBySavingMembers } from "#library/audiences/save-members";
import { findTarget } from "#library/audiences/write-version";
import { CorralError } from "#shared/errors";
import { type SnapshotSaving, snapshotSavingSchema } from "#shared/snapshots";
import { holdoutsToKeep } from "./holdouts";
import { requireSnapshot, type SnapshotRow } from "./read";

async function findPrevious(
  stores: Stores,
  { series, previousId }: SnapshotRow,
): Promise<StoredSet | undefined> {
  if (series !== null && previousId === null) return undefined;
  const allocation =
    previousId &&
    (await stores.db.allocation.findFirst({ where: { snapshot: { allocationId: previousId } } }));
  if (!allocation) throw new CorralError("snapshot.noMovement");
  return storedSetOf(allocation);
}

export const saveSnapshotJob = defineJob({
  kind: "save-snapshot",
  lane: "interactive",
  scope: "audiences:write",
  input: snapshotSavingSchema.extend({ builtOn: z.array(z.string()) }),
  async run(context, { id, part, name }): Promise<unknown> {
    const row = await requireSnapshot(context.stores, id);
    const previous = part === "members" ? undefined : await findPrevious(context.stores, row);
    return finishBySavingMembers(context, {
      name,
      expectedVersion: 0,
      tagIds: row.tagIds,
      holdoutIds: holdoutsToKeep(row),
      origin: { type: "snapshot", snapshotId: id, part, takenAt: row.createdAt.toISOString() },
      async choose(sets, _, kept) {
        const now = await kept(storedSetOf(row.allocation));
        const before = await kept(previous);
        return part === "exited" ? sets.except(before, now) : sets.except(now, before);
      },
      extra: {},
    });
  },
});

export async function startSavingSnapshot(
  stores: Stores,
  actor: Actor,
  saving: SnapshotSaving,
): Promise<{ jobId: string }> {
  const row = await requireSnapshot(stores, saving.id);
  if (saving.part !== "members") await findPrevious(stores, row);
  findTarget(await stores.catalog.read(), { name: saving.name, expectedVersion: 0 });
  const input = { ...saving, builtOn: [row.audienceId] };
  return startJob(stores, actor, saveSnapshotJob, input, saving.name);
}
