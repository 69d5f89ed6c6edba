// A user is given an arm once, on first entering. Later runs only add newcomers.

import type { Run } from "#engine/layers/run";
import { isMember } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import { type StoredSet, storedSetOf } from "#kernel/catalog/catalog";
import type { Audience, Prisma } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { assignmentsTable, DURABLE } from "#platform/warehouse/schema";
import { array, raw, sql } from "#platform/warehouse/sql";
import { WHOLE_SHARE, type WITH_ARMS } from "../snapshots/arms";
import { holdoutsToKeep } from "../snapshots/holdouts";
import { drawn } from "../snapshots/shape";
import type { TakenSnapshot } from "../snapshots/take";

export type DeliveryWithArms = Prisma.DeliveryGetPayload<{
  include: typeof WITH_ARMS & { assignments: true };
}>;

export interface Assignment {
  /** Each arm, with everyone who was ever assigned to it. */
  readonly arms: readonly { audienceId: string; holdout: boolean; assigned: SetNode }[];
  /** Stores the assignments. Call it in the run's commit, which must be a change of the catalog. */
  keep(transaction: Transaction): Promise<void>;
}

async function writeAssignments(
  run: Run,
  delivery: DeliveryWithArms,
  newcomers: SetNode,
): Promise<StoredSet> {
  const { warehouse } = run.stores;
  const allocation = await run.draft("assignments");
  const table = assignmentsTable(allocation);
  let total = 0;
  const ends = delivery.arms.map(({ share }) => {
    total += share;
    return total;
  });
  const arm = sql`arrayCount(armEnd -> armEnd <= point, ${array("UInt32", ends)})`;
  const earlier =
    delivery.assignmentsId === null
      ? sql``
      : sql`UNION ALL SELECT * FROM ${assignmentsTable(delivery.assignmentsId)}`;
  await warehouse.runOnEveryShard(
    sql`CREATE TABLE ${table} (code UInt32 CODEC(Delta, LZ4), arm UInt8, entered DateTime('UTC'))
      ENGINE = MergeTree ORDER BY code SETTINGS ${DURABLE}`,
    run.options,
  );
  await warehouse.runOnEveryShard(
    sql`INSERT INTO ${table}
      SELECT code, toUInt8(${arm}), toDateTime(${Math.floor(Date.now() / 1000)}, 'UTC') FROM (
        SELECT code, ${drawn(delivery.seed, "arm")} % ${raw(WHOLE_SHARE)} AS point
        FROM dictionary WHERE ${isMember(newcomers, warehouse.buckets)})
      ${earlier}`,
    run.options,
  );
  return run.storeCodes(allocation, table);
}

/** An arm's audience gets its new members without a new version, since daily runs would flood its history. */
async function growArm(
  transaction: Transaction,
  { id: audienceId, membersId: before, tagIds, holdoutIds }: Audience,
  members: StoredSet,
  snapshot: TakenSnapshot,
): Promise<void> {
  const membersId = members.allocation;
  await keepAllocation(transaction, membersId, members.users);
  await transaction.audience.update({
    where: { id: audienceId },
    data: {
      membersId,
      savedCount: members.users,
      tagIds: [...new Set([...tagIds, ...snapshot.tagIds])],
      holdoutIds: [...new Set([...holdoutIds, ...holdoutsToKeep(snapshot)])].filter(
        (id) => id !== audienceId,
      ),
    },
  });
  await transaction.audienceVersion.updateMany({
    where: { audienceId },
    data: { membersId, count: members.users },
  });
  // A duplicate of the arm keeps the members that it was made with.
  if (
    before !== null &&
    (await transaction.audienceVersion.count({ where: { membersId: before } })) === 0
  ) {
    await retireAllocation(transaction, before);
  }
}

export async function assignArms(
  run: Run,
  delivery: DeliveryWithArms,
  snapshot: TakenSnapshot,
): Promise<Assignment> {
  const { sets } = run;
  const known = delivery.assignments ? storedSetOf(delivery.assignments) : undefined;
  const newcomers = sets.except(sets.stored(snapshot.members), await run.kept(known));
  const [count = 0] = await run.count(newcomers);
  const all = count > 0 ? await writeAssignments(run, delivery, newcomers) : undefined;
  if (all) await run.requireComplete(all.users, count + (known?.users ?? 0));

  const arms: (DeliveryWithArms["arms"][number] & {
    members: StoredSet | null;
    assigned: SetNode;
  })[] = [];
  for (const arm of delivery.arms) {
    const members = all
      ? await run.storeCodes(
          await run.draft("members"),
          sql`${assignmentsTable(all.allocation)} WHERE arm = ${arm.position}`,
        )
      : arm.audience.members && storedSetOf(arm.audience.members);
    arms.push({ ...arm, members, assigned: await run.kept(members) });
  }
  return {
    arms: arms.map(({ audienceId, holdout, assigned }) => ({ audienceId, holdout, assigned })),
    async keep(transaction) {
      if (!all) return;
      await keepAllocation(transaction, all.allocation, all.users);
      await transaction.delivery.update({
        where: { id: delivery.id },
        data: { assignmentsId: all.allocation },
      });
      if (known) await retireAllocation(transaction, known.allocation);
      for (const { audienceId, audience, share, members } of arms) {
        await transaction.arm.update({
          where: { audienceId },
          data: { expected: { increment: (count * share) / WHOLE_SHARE } },
        });
        if (members) await growArm(transaction, audience, members, snapshot);
      }
    },
  };
}
