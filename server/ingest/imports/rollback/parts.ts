// The parts of merged users get back their own values too, except where the import withdrew a consent.
import { type Batch, hideBatch, withBatch } from "#engine/event-store/batches";
import type { Run } from "#engine/layers/run";
import { type StoredOwn, toCells, toValues } from "#engine/layers/small/own-values";
import { selectOwn } from "#engine/persons/own-values";
import { Catalog } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { insertRows } from "#platform/warehouse/insert";
import { among, raw, sql } from "#platform/warehouse/sql";
import type { Restored, Undo } from "../../publishing/undo";
import { stakesOn } from "../../withdrawals/stakes";
import { denies, findWithdrawal } from "../../withdrawals/values";

type Row = StoredOwn & { owner: number };

async function writeWithdrawn(
  { stores: { warehouse }, catalog, options }: Run,
  imported: number,
  consentTags: readonly Restored[],
  { number: batch }: Batch,
): Promise<void> {
  const ids = consentTags.map(({ id }) => id);
  const ofImport = sql`own_values WHERE batch = ${imported} AND whileMerged AND owner IN ${among("Int32", ids)}`;
  const { workspace, tags, identifierTypes, audiences, secrets } = catalog;
  const events = { ...workspace.events, hidden: [...workspace.events.hidden, imported] };
  const without = new Catalog({ ...workspace, events }, tags, identifierTypes, audiences, secrets);
  const earlier = await warehouse.rowsOfEveryShard<Row>(
    selectOwn(without, ids, sql`code IN (SELECT code FROM ${ofImport})`),
    options,
  );
  const before = new Map(earlier.map(({ owner, code, cells }) => [`${owner} ${code}`, cells]));
  const loaded = await warehouse.rowsOfEveryShard<Row>(
    sql`SELECT owner, code, changed, whileMerged, isCleared, cells FROM ${ofImport}`,
    options,
  );
  const rows = loaded.flatMap((row) => {
    const stakes = stakesOn(catalog, consentTags.find(({ id }) => id === row.owner)?.tag.key ?? "");
    const had = toValues(before.get(`${row.owner} ${row.code}`) ?? []);
    const kept = findWithdrawal(stakes, had, toValues(row.cells));
    const isFirstRefusal =
      had.length === 0 && stakes.some((stake) => denies(stake, toValues(row.cells)));
    if (!kept && !isFirstRefusal) return [];
    return { ...row, batch, cells: kept ? toCells(kept) : row.cells };
  });
  await insertRows(warehouse.home, warehouse.spread(raw("own_values")), rows, options);
}

/** Hands `finish` the part of its transaction that does so. `consentTags` are those whose withdrawals stay. */
export function withPartsRestored<Result>(
  run: Run,
  { ownBatch }: Undo,
  consentTags: readonly Restored[],
  finish: (restore: (transaction: Transaction) => Promise<void>) => Promise<Result>,
): Promise<Result> {
  if (ownBatch === null) return finish(async () => {});
  return withBatch(run.stores, "import", run.signal, async (batch) => {
    await writeWithdrawn(run, ownBatch, consentTags, batch);
    return finish(async (transaction) => {
      await hideBatch(transaction, ownBatch);
      await batch.commit(transaction);
    });
  });
}
