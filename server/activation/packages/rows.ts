// Puts a user's IDs of several types on one row. Each type is first worked out as if it were alone in
// the file, so a cell is normalised, hashed and withheld exactly as a single ID is.

import { atOnce, type Slicer } from "#engine/layers/slices";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import type { SetNode } from "#engine/rules/sets";
import { SPILLING_EARLY } from "#platform/warehouse/schema";
import { join, raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { lineOfCells } from "./files/row-cells";
import type { IdRecipe } from "./format";
import { createLinesTable, type Guard, storedLines, storeLines } from "./lines";

/** One type of ID, and whose IDs of it are wanted. */
export interface IdOrder {
  readonly recipe: IdRecipe;
  readonly users: SetNode;
  /** Unset if no ID of the type can be withheld. */
  readonly guard: Guard | undefined;
}

export interface StoredType {
  readonly recipe: IdRecipe;
  /** A FROM clause with the `line` and holders' `codes` of the IDs that may be sent. */
  readonly lines: Sql;
}

/** Stores each type's IDs in a scratch table of its own. */
export async function storeIds(
  bench: Workbench,
  orders: readonly IdOrder[],
  slicer = atOnce,
): Promise<{ types: StoredType[]; withheld: number }> {
  const types: StoredType[] = [];
  let withheld = 0;
  for (const { recipe, users, guard } of orders) {
    const scratch = await openWorkbench(bench, "scratch");
    withheld += (await storeLines(scratch, recipe, users, guard, { keepsCodes: true, slicer }))
      .withheld;
    types.push({ recipe, lines: storedLines(scratch.allocation) });
  }
  return { types, withheld };
}

function selectHeld(types: readonly StoredType[]): Sql {
  const selects = types.map(
    ({ lines }, place) =>
      sql`SELECT arrayJoin(codes) AS code, ${place} AS place, line AS id FROM ${lines}`,
  );
  return unionAll(selects);
}

/**
 * A SELECT of each user's rows, as `line` and `code`. Row k has the k-th ID of each type, and a type with fewer
 * repeats its last. The IDs are sorted as they are written, so the same IDs always give the same rows.
 */
export function selectRows(types: readonly StoredType[], held = sql`(${selectHeld(types)})`): Sql {
  const lists = types.map((_, place) => raw(`ids${place}`));
  const sorted = lists.map(
    (list, place) => sql`arraySort(groupArrayIf(id, place = ${place})) AS ${list}`,
  );
  const rowCount = sql`greatest(${join(lists.map((list) => sql`length(${list})`))})`;
  const cells = lists.map((list) => sql`${list}[least(rowNumber, length(${list}))]`);
  return sql`
    SELECT ${lineOfCells(cells)} AS line, code
    FROM (SELECT code, ${join(sorted)} FROM ${held} GROUP BY code)
    ARRAY JOIN range(1, ${rowCount} + 1) AS rowNumber`;
}

/** Fills the bench's lines table. Grouping makes equal rows one line, and takes them out of the order of codes. */
export async function storeRows(
  bench: Workbench,
  types: readonly StoredType[],
  slicer: Slicer,
): Promise<void> {
  const rows = await bench.createTable("user_rows", sql`line String, code UInt32`, "tuple()");
  await slicer(bench, selectHeld(types), raw("code"), (slice) =>
    bench.run(sql`INSERT INTO ${rows} ${selectRows(types, slice)} ${SPILLING_EARLY}`),
  );
  const table = await createLinesTable(bench);
  await slicer(bench, sql`SELECT * FROM ${rows}`, raw("line"), (slice) =>
    bench.run(sql`INSERT INTO ${table}
      SELECT line, groupArray(code), false FROM ${slice} GROUP BY line ${SPILLING_EARLY}`),
  );
}
