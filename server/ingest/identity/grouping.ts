// Who is merged follows from links, each of which joined two users. Every change writes them all under a new
// allocation and replays them, so undoing one merge leaves the others as if it had never been made.
import { shareCodes } from "#engine/layers/held";
import type { Run } from "#engine/layers/run";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { replayLinks } from "#engine/persons/forest";
import { isMemberAtHome } from "#engine/rules/membership";
import type { MergedSets, StoredSet } from "#kernel/catalog/catalog";
import { insertNumbers } from "#platform/warehouse/numbers";
import { DURABLE, linksTable, partsTable } from "#platform/warehouse/schema";
import { type Sql, sql } from "#platform/warehouse/sql";

const CHANGE_COLUMNS = sql`code UInt32, person UInt32, before UInt32, wasPart Bool, isPart Bool`;
const LINK_COLUMNS = sql`batch, turn, code, target, type, value, isUndone`;

export type NewGrouping = MergedSets & Changes;

export interface Changes {
  /**
   * A table of the users whose groups change: each `code`, its `person` and the one `before`, and whether it `wasPart`
   * and `isPart` of a merged user.
   */
  readonly changes: Sql;
  /** Their codes, on every shard. */
  readonly concerned: Sql;
}

function isNotErased({ sets, stores }: Run): Sql {
  return sets.erased === sets.nobody
    ? sql`1`
    : sql`NOT ${isMemberAtHome(stores.warehouse, sets.erased)}`;
}

/** For a FROM clause: the published links, less those of erased users. */
export function publishedLinks(run: Run): Sql {
  const { grouping } = run.catalog.workspace;
  if (!grouping)
    return sql`(SELECT 0 AS batch, 0 AS turn, 0 AS code, 0 AS target, '' AS type, '' AS value, false AS isUndone WHERE 0)`;
  const links = linksTable(grouping.absorbed.allocation);
  const erased = sql`SELECT code FROM (SELECT target AS code FROM ${links}) WHERE NOT (${isNotErased(run)})`;
  return sql`(SELECT ${LINK_COLUMNS} FROM ${links} WHERE ${isNotErased(run)} AND target NOT IN (${erased}))`;
}

async function storeSet(
  bench: Workbench,
  allocation: number,
  name: string,
  select: Sql,
): Promise<StoredSet> {
  const codes = await bench.createEverywhere(name, sql`code UInt32`);
  await bench.run(sql`INSERT INTO ${bench.stores.warehouse.spread(codes)} ${select}`);
  return bench.storeCodes(allocation, codes);
}

/** The rows of `all` that pass the test, with the others of their groups before and after. */
export async function selectGroups(bench: Workbench, all: Sql, test: Sql): Promise<Changes> {
  const roots = sql`(SELECT arrayJoin([person, before]) FROM ${all} WHERE ${test})`;
  const changes = await bench.createTable("changes", CHANGE_COLUMNS, "code");
  await bench.run(
    sql`INSERT INTO ${changes} SELECT * FROM ${all} WHERE person IN ${roots} OR before IN ${roots}`,
  );
  return {
    changes,
    concerned: await shareCodes(bench, "concerned", sql`SELECT code FROM ${changes}`),
  };
}

/** `links` gives all the links that there are to be. With `concernsAll`, every group counts as changed. */
export async function writeGrouping(
  run: Run,
  links: Sql,
  concernsAll: boolean,
): Promise<NewGrouping> {
  const { stores, catalog, options } = run;
  const { home } = stores.warehouse;
  const { grouping, codeEnd } = catalog.workspace;
  const bench = await openWorkbench(run, "grouping");
  const [ownLinks, parts] = [linksTable(bench.allocation), partsTable(bench.allocation)];
  await bench.run(sql`CREATE TABLE ${ownLinks} (
      batch UInt32, turn UInt32, code UInt32, target UInt32, type LowCardinality(String), value String, isUndone Bool
    ) ENGINE = MergeTree ORDER BY code SETTINGS ${DURABLE}`);
  await bench.run(sql`INSERT INTO ${ownLinks} ${links}`);
  await bench.run(
    sql`CREATE TABLE ${parts} (code UInt32, person UInt32) ENGINE = MergeTree ORDER BY code SETTINGS ${DURABLE}`,
  );
  const rows = await replayLinks(home, sql`${ownLinks} WHERE NOT isUndone`, codeEnd, options);
  await insertNumbers(home, parts, rows, options);

  const earlier = grouping
    ? sql`SELECT code, person, false FROM ${partsTable(grouping.absorbed.allocation)} WHERE ${isNotErased(run)}`
    : sql`SELECT code, person, false FROM ${parts} WHERE 0`;
  const all = await bench.createTable("all", CHANGE_COLUMNS, "code");
  await bench.run(sql`
    INSERT INTO ${all}
    SELECT code, if(isPart, maxIf(root, isNew), code), if(wasPart, maxIf(root, NOT isNew), code),
      max(NOT isNew) AS wasPart, max(isNew) AS isPart
    FROM (SELECT code, person AS root, true AS isNew FROM ${parts} UNION ALL ${earlier}) GROUP BY code`);
  return {
    absorbed: await storeSet(
      bench,
      bench.allocation,
      "absorbed",
      sql`SELECT code FROM ${parts} WHERE code != person`,
    ),
    parts: await storeSet(
      bench,
      await run.draft("members"),
      "parts",
      sql`SELECT code FROM ${parts}`,
    ),
    ...(await selectGroups(bench, all, sql`person != before OR ${Number(concernsAll)}`)),
  };
}
