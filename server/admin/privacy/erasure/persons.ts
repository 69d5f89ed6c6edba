// Erasing any ID of a merged user erases the person.
import { keyedHasher } from "#engine/dictionary/hashes";
import { storeErased } from "#engine/layers/erased";
import type { Run } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { replayLinks } from "#engine/persons/forest";
import { isMember, isMemberAtHome } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import { withAllParts } from "#engine/searches/kept";
import { publishRegrouping } from "#ingest/identity/publish";
import type { StoredSet } from "#kernel/catalog/catalog";
import { insertNumbers } from "#platform/warehouse/numbers";
import { linksTable, partsTable } from "#platform/warehouse/schema";
import { raw, type Sql, sql } from "#platform/warehouse/sql";

/** As `storeErased`. The other IDs of merged users are added to the batch, so that none of them can come back. */
export async function storeErasedPersons(run: Run, batch: number): Promise<StoredSet> {
  const { sets, stores, options } = run;
  const { db, warehouse } = stores;
  const named = await storeErased(run, batch);
  if (sets.grouped === sets.nobody) return named;
  const others = sets.except(await withAllParts(run, sets.stored(named)), sets.stored(named));
  if ((await run.count(others))[0] === 0) return named;
  const ids = warehouse.gathered(
    sql`SELECT id FROM dictionary WHERE ${isMember(others, warehouse.buckets)}`,
  );
  const hashes = sql`SELECT ${batch}, ${(await keyedHasher(db))(raw("id"))} FROM ${ids}`;
  await warehouse.home.run(sql`INSERT INTO erased_ids ${hashes}`, options);
  await warehouse.copyToOtherShards(raw("erased_ids"), hashes, options);
  return storeErased(run, batch);
}

/**
 * For a restore. The ledger has all the IDs of an erased user, so one who is merged with them here and is not in the
 * `batch` was separated after the backup. This separates them again, and returns whether there were any.
 */
export async function separateSpared(run: Run, batch: number): Promise<boolean> {
  const { sets, stores, catalog } = run;
  const { merged } = catalog.workspace.everyone;
  if (!merged) return false;
  const erased = sets.stored(await storeErased(run, batch));
  const [spared] = await run.count(sets.except(await withAllParts(run, erased), erased));
  if (spared === 0) return false;
  const leaving = sql`(SELECT code FROM ${partsTable(merged.absorbed.allocation)}
    WHERE ${isMemberAtHome(stores.warehouse, erased)})`;
  const links = (published: Sql): Sql =>
    sql`SELECT * REPLACE (isUndone OR (code IN ${leaving}) != (target IN ${leaving}) AS isUndone) FROM ${published}`;
  await publishRegrouping(
    run,
    { plannedOn: catalog, links, since: 0, name: "Users", quality: "skip" },
    async () => async () => {},
  );
  return true;
}

/** The users, and all who were once merged with them. Old layers and packages have their data under those codes too. */
export async function withFormerParts(run: Run, users: SetNode): Promise<SetNode> {
  const { sets, stores, catalog, options } = run;
  const { warehouse } = stores;
  const { grouping, codeEnd } = catalog.workspace;
  const links = grouping && linksTable(grouping.absorbed.allocation);
  if (!links || !(await warehouse.home.hasRows(sql`${links} WHERE isUndone`, options)))
    return users;
  const bench = await openWorkbench(run, "scratch");
  const ever = await bench.createTable("ever", sql`code UInt32, person UInt32`, "code");
  await insertNumbers(
    warehouse.home,
    ever,
    await replayLinks(warehouse.home, links, codeEnd, options),
    options,
  );
  const former = await bench.createEverywhere("former", sql`code UInt32`);
  await bench.run(sql`INSERT INTO ${warehouse.spread(former)} SELECT code FROM ${ever}
    WHERE person IN (SELECT person FROM ${ever} WHERE ${isMemberAtHome(warehouse, users)})`);
  return sets.or([users, sets.stored(await run.storeCodes(bench.allocation, former))]);
}
