// Turns the staged rows into a copy. A table that lacked some rows would change audiences unseen, so a row that
// cannot be read refuses the whole file.
import type { Workbench } from "#engine/layers/workbench";
import { OF_FILE } from "#kernel/catalog/lookups";
import { type Copy, cellAt, copyTable, createCopyTable } from "#platform/warehouse/copy-table";
import { foldedValue } from "#platform/warehouse/spelling";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { IMPORT_LIMITS } from "#shared/imports";
import { type Notice, notice } from "#shared/notices";
import type { ReadColumn } from "./cells";
import type { LookupPlan } from "./plan";

const TURN = 1;

/** Refuses unreadable rows, and tells of those without a key. */
export async function checkRows(
  bench: Workbench,
  { key }: LookupPlan,
  rows: number,
): Promise<Notice[]> {
  const groups = await bench.rows<{
    problem: string;
    rows: number;
    row: number;
    value: string;
  }>(sql`
    SELECT toString(fault) AS problem, count() AS rows, min(line) AS row, leftUTF8(argMin(id, line), 60) AS value
    FROM (SELECT problem AS fault, line, id FROM ${bench.table("staged")} WHERE row <= ${rows})
    WHERE fault != '' GROUP BY fault ORDER BY row`);
  const bad = groups.find(({ problem }) => problem !== "noId");
  if (bad) throw new CorralError("lookup.badRow", bad);
  const [blank] = groups;
  if (blank?.rows === rows) throw new CorralError("lookup.noKeys", { column: key.name });
  return blank ? [notice("lookup.blankKeys", { rows: blank.rows, row: blank.row })] : [];
}

function eachCell({ columns }: Copy, read: (cell: Sql) => Sql): Sql {
  return sql`[${join(columns.map((_, at) => read(sql`ifNull(${cellAt(at)}, '')`)))}]`;
}

async function refuseLongCells(bench: Workbench, copy: Copy): Promise<void> {
  const limit = IMPORT_LIMITS.valueBytes;
  const [long] = await bench.rows<{ row: number; place: number }>(sql`
    SELECT toUInt32(age) AS row, indexOf(${eachCell(copy, (cell) => sql`length(${cell}) > ${limit}`)}, 1) AS place
    FROM ${copyTable(copy)} WHERE place > 0 ORDER BY row LIMIT 1`);
  if (!long) return;
  const column = copy.columns[long.place - 1]?.name ?? "";
  throw new CorralError("lookup.longCell", { column, row: long.row, limit });
}

/** Rows may repeat a key if they say the same. Where they differ, nothing tells which is right. */
async function refuseConflicts(bench: Workbench, copy: Copy): Promise<void> {
  const table = copyTable(copy);
  const said = eachCell(copy, (cell) => sql`sipHash128(${foldedValue(cell)})`);
  const conflicting = sql`(
    SELECT key, min(age) AS first FROM ${table}
    WHERE key IN (SELECT key FROM ${table} GROUP BY key HAVING count() > 1)
    GROUP BY key HAVING uniqExact(sipHash128(${said})) > 1)`;
  const { keys, earliest } = await bench.row<{ keys: number; earliest: string }>(
    sql`SELECT count() AS keys, argMin(key, first) AS earliest FROM ${conflicting}`,
  );
  if (keys === 0) return;
  const [first, second] = await bench.rows<{ row: number; value: string; cells: string[] }>(sql`
    SELECT toUInt32(min(age)) AS row, leftUTF8(argMin(ifNull(${cellAt(0)}, ''), age), 60) AS value,
      arrayMap(cell -> hex(cell), ${said}) AS cells
    FROM ${table} WHERE key = ${earliest} GROUP BY cells ORDER BY row LIMIT 2`);
  const differing = copy.columns.find((_, at) => first?.cells[at] !== second?.cells[at]);
  throw new CorralError("lookup.conflict", {
    keys,
    first: first?.row ?? 0,
    second: second?.row ?? 0,
    value: first?.value ?? "",
    column: differing?.name ?? "",
  });
}

/** The key comes first, and is text whatever it looks like, so that `00123` stays as it is. */
export async function writeCopy(
  bench: Workbench,
  { key }: LookupPlan,
  others: readonly ReadColumn[],
  rows: number,
): Promise<{ copy: Copy; keys: number }> {
  const columns: ReadColumn[] = [{ name: key.name, type: "text", cell: raw("id") }, ...others];
  const empty: Copy = {
    version: bench.allocation,
    revision: 1,
    identity: OF_FILE,
    columns: columns.map(({ name, type }) => ({ name, type })),
    lookupKey: key.name,
    received: TURN,
    published: TURN,
    voided: [],
    firstRows: 0,
    rows: 0,
  };
  await createCopyTable(bench.stores.warehouse.home, empty, bench.options);
  // A row's `age` is its line, so readers take the first of a repeated key's rows.
  await bench.run(sql`
    INSERT INTO ${copyTable(empty)}
    SELECT ${foldedValue(raw("id"))}, line, ${TURN}, false, '', ${join(columns.map(({ cell }) => cell))}
    FROM ${bench.table("staged")} WHERE problem = '' AND row <= ${rows}`);
  await refuseLongCells(bench, empty);
  await refuseConflicts(bench, empty);
  const { stored, keys } = await bench.row<{ stored: number; keys: number }>(
    sql`SELECT count() AS stored, uniqExact(key) AS keys FROM ${copyTable(empty)}`,
  );
  return { copy: { ...empty, firstRows: stored, rows: stored }, keys };
}
