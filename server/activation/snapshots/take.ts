import type { Run } from "#engine/layers/run";
import { keepAllocation } from "#kernel/allocations/draft";
import { type CatalogAudience, type StoredSet, storedSetOf } from "#kernel/catalog/catalog";
import { originIdsBehind } from "#kernel/catalog/uses";
import { Overtaken } from "#kernel/jobs/overtaken";
import type { Transaction } from "#platform/db/types";
import { notice } from "#shared/notices";
import type { Shaping } from "#shared/packages";
import type { Cause } from "#shared/snapshots";
import { findHoldoutsBehind, type HoldoutsBehind } from "./holdouts";
import { findRecent, storeSample } from "./shape";

export interface SnapshotOrder {
  readonly audience: CatalogAudience;
  readonly cause: Cause;
  readonly shaping?: Shaping;
  /** The ID of the audience or delivery that this is a run of. */
  readonly series?: string;
  readonly name?: string | undefined;
  /** The holdouts that its delivery splits it into. */
  readonly holdoutIds?: readonly string[];
}

export interface TakenSnapshot extends HoldoutsBehind {
  readonly members: StoredSet;
  /** Before shaping. */
  readonly audienceSize: number;
  readonly entered: number | null;
  readonly exited: number | null;
  readonly tagIds: number[];
  /** Part of the run's commit. */
  keep(transaction: Transaction): Promise<void>;
}

async function findLatest(
  db: Transaction,
  series: string | undefined,
): Promise<StoredSet | undefined> {
  if (series === undefined) return undefined;
  const latest = await db.allocation.findFirst({
    where: { snapshot: { series } },
    orderBy: { id: "desc" },
  });
  return latest ? storedSetOf(latest) : undefined;
}

/** Freezes the audience: first without the users of recent packages, then cut down to the limit. */
export async function takeSnapshot(run: Run, order: SnapshotOrder): Promise<TakenSnapshot> {
  const { audience, cause, series, name, shaping: { limit, seed, excludeDays } = {} } = order;
  const { sets, catalog } = run;
  run.progress(0, notice("package.freezing"));
  const previous = await findLatest(run.stores.db, series);
  const everybody = await run.plan(audience.rule);
  const recent = excludeDays ? await findRecent(run, excludeDays, series) : sets.nobody;
  const eligible = sets.except(everybody, recent);
  const [audienceSize = 0, left = 0] = await run.count(everybody, eligible);

  const expected = Math.min(left, limit ?? left);
  const members =
    expected < left
      ? await storeSample(run, eligible, expected, seed ?? audience.id)
      : await run.store("snapshot", eligible);
  await run.requireComplete(members.users, expected);

  const now = sets.stored(members);
  const before = await run.kept(previous);
  const [entered = null, exited = null] = series
    ? await run.count(sets.except(now, before), sets.except(before, now))
    : [];
  const tagIds = originIdsBehind(catalog, [audience]);
  const behind = await findHoldoutsBehind(run, [audience.rule], audience.id);
  const holdoutIds = [...new Set([...behind.holdoutIds, ...(order.holdoutIds ?? [])])];
  const chosenHoldoutIds = [...behind.chosenHoldoutIds];
  return {
    members,
    audienceSize,
    holdoutIds,
    chosenHoldoutIds,
    entered,
    exited,
    tagIds,
    async keep(transaction) {
      if ((await findLatest(transaction, series))?.allocation !== previous?.allocation)
        throw new Overtaken();
      await keepAllocation(transaction, members.allocation, members.users);
      await transaction.snapshot.create({
        data: {
          allocationId: members.allocation,
          audienceId: audience.id,
          audienceName: audience.name,
          audienceVersion: audience.version,
          previousId: previous?.allocation,
          excluded: audienceSize - left,
          tagIds,
          holdoutIds,
          chosenHoldoutIds,
          name,
          cause,
          series,
          entered,
          exited,
          audienceSize,
        },
      });
    },
  };
}
