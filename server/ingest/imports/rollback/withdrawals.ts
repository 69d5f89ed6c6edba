// The earlier values may hold a consent that has been withdrawn since. A layer on top keeps it withdrawn.

import { countInEngine } from "#engine/counts/evaluate";
import { ASSIGNMENT_COLUMNS, combinationIn, concernedBy, copyHeld } from "#engine/layers/held";
import { layersOfAmendment } from "#engine/layers/outcome";
import { writeTotals } from "#engine/layers/totals";
import type { Workbench } from "#engine/layers/workbench";
import { throughLayers, withAnyValue } from "#engine/rules/layers";
import { isMember } from "#engine/rules/membership";
import { SetBuilder } from "#engine/rules/sets";
import { keepAllocation } from "#kernel/allocations/draft";
import type { Catalog, StoredSet } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { sql } from "#platform/warehouse/sql";
import { writeAmended } from "../../publishing/amendment";
import { type Restored, readEarlierLayers } from "../../publishing/undo";
import { applyWithdrawals, OFFER_COLUMNS } from "../../withdrawals/apply";

export interface KeptWithdrawals {
  readonly users: number;
  /** Part of the rollback's transaction, once the earlier layers are back. */
  commit(transaction: Transaction, catalog: Catalog): Promise<void>;
}

/** `restored` are the consent tags, and `remaining` is everyone after the rollback. */
export async function keepWithdrawals(
  bench: Workbench,
  restored: readonly Restored[],
  remaining: StoredSet,
): Promise<KeptWithdrawals | undefined> {
  const { db, warehouse } = bench.stores;
  const { everyone, codeEnd } = bench.catalog.workspace;
  const sets = new SetBuilder(everyone);
  const tags = await Promise.all(
    restored.map(async (each, index) => ({
      ...each.tag,
      name: each.tag.key,
      field: index + 1,
      earlier: await readEarlierLayers(db, each),
    })),
  );
  const concerned = sets.or(tags.map(({ layers, earlier }) => concernedBy(sets, layers, earlier)));
  const users = isMember(sets.and([concerned, sets.stored(remaining)]), warehouse.buckets);
  const base = await bench.createTable("base", ASSIGNMENT_COLUMNS, "code");
  const current = await bench.createTable("current", ASSIGNMENT_COLUMNS, "code");
  await copyHeld(
    bench,
    base,
    tags.map(({ field, earlier }) => ({ field, layers: earlier })),
    users,
  );
  await copyHeld(bench, current, tags, users);

  // A value that the import cleared is offered as cleared: a list of those who consent withdraws by omission.
  const offers = await bench.createTable("offers", OFFER_COLUMNS, "code");
  const combination = combinationIn(tags);
  await bench.run(sql`
    INSERT INTO ${offers} SELECT code, field, ${combination}, true, number, key, label FROM ${current}
    UNION ALL SELECT code, field, ${combination}, false, number, key, label FROM ${base}`);
  const found = await applyWithdrawals(bench, tags, base, offers);
  const amendment = await writeAmended(
    bench,
    { tags, identifiers: [] },
    found.users,
    found.amended,
  );
  if (!amendment) return undefined;

  const stacks = tags.map(({ earlier, field }) => [
    ...earlier,
    ...layersOfAmendment(amendment, field),
  ]);
  const holders = await countInEngine(
    warehouse,
    stacks.map((layers) => throughLayers(sets, layers, (layer) => withAnyValue(sets, layer))),
    codeEnd,
    bench.options,
  );
  const valueCounts = await writeTotals(
    warehouse,
    everyone,
    amendment.allocation,
    stacks,
    bench.options,
  );
  return {
    users: amendment.users,
    async commit(transaction, { workspace: { revision, erasures } }) {
      const allocationId = amendment.allocation;
      await keepAllocation(transaction, allocationId, amendment.users, erasures);
      for (const [index, { id, field, multiple }] of tags.entries()) {
        const layout = amendment.tags[index]?.layout ?? {};
        await transaction.tagLayer.create({
          data: { tagId: id, allocationId, field, revision, layout },
        });
        const data = { multiple, users: holders[index], valueCount: valueCounts[index] };
        await transaction.tag.update({ where: { id }, data });
      }
    },
  };
}
