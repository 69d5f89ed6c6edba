import { keepWithheld } from "#activation/packages/withheld";
import { findUntouched, keepErased } from "#engine/layers/erased";
import type { Run } from "#engine/layers/run";
import type { Workbench } from "#engine/layers/workbench";
import { rememberIdentifiers } from "#ingest/imports/matching/erased";
import type { Actor } from "#kernel/actor/actor";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import { recordAudit } from "#kernel/audit/record";
import { storedSetOf } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import { Overtaken } from "#kernel/jobs/overtaken";
import type { Transaction } from "#platform/db/types";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";
import { storeErasedPersons, withFormerParts } from "./persons";

/** Gives every shard the keyed hashes that `select` yields, with the bench's allocation as their batch. */
export async function storeHashes(bench: Workbench, select: Sql): Promise<void> {
  await bench.run(sql`INSERT INTO erased_ids SELECT ${bench.allocation}, * FROM (${select})`);
  await bench.stores.warehouse.copyToOtherShards(
    raw("erased_ids"),
    sql`SELECT * FROM erased_ids WHERE batch = ${bench.allocation}`,
    bench.options,
  );
}

export interface ErasureOrder {
  readonly actor: Actor;
  /** Unset when a restore repeats the erasure. */
  readonly jobId?: string;
  readonly batch: number;
  readonly entries: number;
}

/**
 * From its commit on, the users are in no count, snapshot or look-up, and no file that holds them is served.
 * `conclude` joins that commit. Returns how many of the entries were users.
 */
export async function hideUsers(
  run: Run,
  { actor, jobId, batch, entries }: ErasureOrder,
  conclude: (transaction: Transaction) => Promise<void>,
): Promise<number> {
  const { stores, catalog, sets } = run;
  const { erasures, everyone: before } = catalog.workspace;
  run.progress(0.3, notice("erasure.hiding"));
  const erased = await storeErasedPersons(run, batch);
  const everyone = await run.store("everyone", sets.except(sets.everyone, sets.stored(erased)));
  const figures = { entries, erased: before.users - everyone.users };

  const isClean = { cleanOf: erasures };
  const candidates = await stores.db.allocation.findMany({
    where: {
      keepUntil: null,
      OR: [{ purpose: "segment", ...isClean }, { snapshot: { packages: { some: isClean } } }],
    },
  });
  // Only this erasure's users. "Not in everyone" would also match the codes of earlier erasures, which snapshots still hold.
  const leaving = sets.except(sets.stored(erased), sets.erased);
  if (figures.erased > 0) await keepWithheld(run, batch, leaving);
  if (figures.erased > 0) await rememberIdentifiers(run, batch, leaving);
  const untouched = await findUntouched(
    run,
    candidates.map(storedSetOf),
    await withFormerParts(run, leaving),
  );

  run.signal.throwIfAborted();
  await changeCatalog(stores, async (transaction) => {
    await keepErased(transaction, catalog, erased);
    // What is withheld was worked out from the catalog's identifiers.
    const newer = { revision: { gt: catalog.workspace.revision } };
    if ((await transaction.identifierLayer.count({ where: newer })) > 0) throw new Overtaken();
    await keepAllocation(transaction, everyone.allocation, everyone.users);
    await retireAllocation(transaction, before.allocation);
    const number = erasures + 1;
    await transaction.workspace.updateMany({
      data: {
        erasures: number,
        everyoneAllocation: everyone.allocation,
        everyoneCount: everyone.users,
      },
    });
    const data = { cleanOf: number };
    await transaction.allocation.updateMany({
      where: { id: { in: untouched }, purpose: "segment", ...isClean },
      data,
    });
    await transaction.package.updateMany({
      where: { snapshotId: { in: untouched }, ...isClean },
      data,
    });
    await transaction.mergeReport.deleteMany();
    await transaction.erasure.create({
      data: { number, batch, jobId, ...figures, createdBy: actor.name },
    });
    await recordAudit(transaction, actor, {
      action: "erasure.create",
      subjectType: "job",
      subjectId: jobId ?? "",
      after: figures,
    });
    await conclude(transaction);
  });
  return figures.erased;
}
