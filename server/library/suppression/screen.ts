// An opt-out follows the person: a user who is found to have a listed ID is recorded, and so stays
// suppressed when that ID is replaced. Each layer of identifiers is searched before it can be freed.

import { type Run, withRun } from "#engine/layers/run";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { isOutside } from "#engine/rules/membership";
import { toLayer } from "#kernel/catalog/layers";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { databaseNow } from "#platform/db/lease";
import type { Transaction } from "#platform/db/types";
import { partsTable } from "#platform/warehouse/schema";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { USER_ID_TYPE } from "#shared/identifiers";
import { COMMITTED, type List, readList, selectListed, selectSuppressed } from "./list";
import { identifiersIn, listedTypeOf, type Place, search, userIdsFrom } from "./search";

/**
 * An opt-out that is made or found while users are merged is recorded for each part, and so outlasts an undo. One that
 * a part brought along stays that part's: those are `known` already. Returns whether there were any to record.
 */
async function recordForParts(
  bench: Workbench,
  hits: Sql,
  change: number,
  known?: List,
): Promise<boolean> {
  const { merged } = bench.catalog.workspace.everyone;
  if (!merged) return false;
  const { warehouse } = bench.stores;
  const parts = partsTable(merged.absorbed.allocation);
  const ofPersons = (rows: Sql): Sql => sql`SELECT DISTINCT person, type, digest
    FROM ${warehouse.gathered(sql`SELECT code, type, digest FROM ${rows}`)} AS found JOIN ${parts} AS parts USING code`;
  const isNew = known
    ? sql`(person, type, digest) NOT IN (${ofPersons(sql`(${selectSuppressed(known)})`)})`
    : sql`1`;
  const found = await bench.createTable(
    "persons",
    sql`person UInt32, type String, digest String`,
    "person",
  );
  await bench.run(sql`INSERT INTO ${found} SELECT * FROM (${ofPersons(hits)}) WHERE ${isNew}`);
  await bench.run(sql`INSERT INTO ${warehouse.spread(raw("suppressed_users"))}
    SELECT ${bench.allocation}, ${change}, type, digest, code FROM ${parts} AS parts JOIN ${found} AS found USING person`);
  return bench.hasRows(found);
}

/**
 * Records the users who were found. Returns the part of a transaction that enters them in the ledger. They count
 * once `change` is committed. `known` is the list, unless that change adds these IDs to it.
 */
export async function recordHits(
  bench: Workbench,
  hits: Sql,
  change: number,
  known?: List,
): Promise<(transaction: Transaction) => Promise<void>> {
  const { sets, stores } = bench;
  const { warehouse } = stores;
  const isAlone = isOutside(sets, sets.grouped, warehouse.buckets);
  const hasParts = await recordForParts(bench, hits, change, known);
  await warehouse.runOnEveryShard(
    sql`INSERT INTO suppressed_users SELECT DISTINCT ${bench.allocation}, ${change}, type, digest, code FROM ${hits}
      WHERE ${isAlone}`,
    bench.options,
  );
  // A user's own ID never changes, so the ledger's copy of the list finds it again.
  const byIdentifier = await warehouse.rowsOfEveryShard(
    sql`SELECT 1 FROM ${hits} WHERE type != ${USER_ID_TYPE} LIMIT 1`,
    bench.options,
  );
  return async (transaction) => {
    if (byIdentifier.length === 0 && !hasParts) return;
    await transaction.ledgerEntry.create({ data: { kind: "follow", batch: bench.allocation } });
  };
}

interface Due {
  readonly place: Place;
  /** Records that it has been searched, unless something has called for another search meanwhile. */
  mark(transaction: Transaction): Promise<unknown>;
}

/** A new layer is searched whole, since each of its identifiers was its user's when it was published. */
async function findDueLayers(run: Run, additions: number): Promise<Due[]> {
  const rows = await run.stores.db.identifierLayer.findMany({
    where: { OR: [{ retiredAt: null }, { screenedFor: null }] },
    include: { allocation: { select: { users: true } } },
    orderBy: { revision: "asc" },
  });
  return rows.flatMap((row, index): Due | never[] => {
    const { typeId, allocationId, screenedFor } = row;
    const type = run.catalog.identifierTypes.find(({ id }) => id === typeId);
    if (!type || (screenedFor !== null && screenedFor >= additions)) return [];
    const later = rows
      .slice(index + 1)
      .filter((other) => screenedFor !== null && other.typeId === typeId && !other.retiredAt);
    return {
      place: identifiersIn(run, type, toLayer(row), later.map(toLayer)),
      async mark(transaction) {
        await transaction.identifierLayer.updateMany({
          where: { typeId, allocationId, screenedFor },
          data: { screenedFor: additions },
        });
        if (!row.retiredAt) return;
        // Another request may still be searching a retired layer, so its period of grace starts again.
        await transaction.identifierLayer.updateMany({
          where: { typeId, allocationId, retiredAt: { not: null } },
          data: { retiredAt: await databaseNow(transaction) },
        });
      },
    };
  });
}

async function findDueUserIds(run: Run, additions: number): Promise<Due[]> {
  const { codeEnd } = run.catalog.workspace;
  const { screenedFor, screenedCodeEnd } = await run.stores.db.workspace.findFirstOrThrow();
  const from = screenedFor >= additions ? Number(screenedCodeEnd) : 0;
  if (from >= codeEnd) return [];
  const data = { screenedFor: additions, screenedCodeEnd: codeEnd };
  return [
    {
      place: userIdsFrom(run, from),
      mark: (transaction) => transaction.workspace.updateMany({ data }),
    },
  ];
}

/** Searches the IDs that have not been searched for all of the list yet. Usually there are none. */
export async function screenUsers(run: Run, list: List): Promise<void> {
  const { db } = run.stores;
  const additions = list.additions.length;
  const due = [...(await findDueUserIds(run, additions)), ...(await findDueLayers(run, additions))];
  if (due.length === 0) return;

  const used = await db.suppressionChange.groupBy({ by: ["idType"], where: COMMITTED });
  const places = due
    .map(({ place }) => place)
    .filter((place) => used.some(({ idType }) => idType === listedTypeOf(place)));
  const bench = places.length > 0 ? await openWorkbench(run, "scratch") : undefined;
  const enter =
    bench &&
    (await recordHits(bench, await search(bench, places, selectListed(list)), list.latest, list));
  await db.$transaction(async (transaction) => {
    await transaction.workspace.updateMany({ data: { screenings: { increment: 1 } } });
    await enter?.(transaction);
    for (const { mark } of due) await mark(transaction);
  });
}

/** For the collector, which frees no layer of identifiers before this has seen it. */
export function screenNewUsers(stores: Stores): Promise<void> {
  return withRun(unattended(stores), async (run) => screenUsers(run, await readList(stores.db)));
}

/**
 * Part of the commit of an addition to the list. The addition searched all the IDs in the run's catalog itself, so
 * the layers that were fully searched `before` it still are.
 */
export async function markScreened(
  transaction: Transaction,
  { catalog }: Run,
  before: List,
): Promise<void> {
  const additions = before.additions.length;
  if ((await readList(transaction)).additions.length !== additions + 1) return;
  const where = { screenedFor: additions };
  const data = { screenedFor: additions + 1 };
  const allocations = catalog.identifierTypes.flatMap(({ layers }) =>
    layers.map(({ allocation }) => allocation),
  );
  await transaction.identifierLayer.updateMany({
    where: { ...where, allocationId: { in: allocations } },
    data,
  });
  await transaction.workspace.updateMany({
    where,
    data: { ...data, screenedCodeEnd: catalog.workspace.codeEnd },
  });
}

/** Part of a transaction that brings back identifiers which had been replaced, and so were not searched. */
export async function requireScreening(transaction: Transaction): Promise<void> {
  await transaction.identifierLayer.updateMany({ data: { screenedFor: { decrement: 1 } } });
}
