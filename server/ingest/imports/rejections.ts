import { isDigest } from "#engine/identifiers/digests";
import type { Workbench } from "#engine/layers/workbench";
import { newRejectedRowsKey } from "#kernel/uploads/orphans";
import { toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { trimmed } from "#platform/warehouse/cells";
import { isNoId, scrubbed } from "#platform/warehouse/spelling";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { TagKind } from "#shared/tags";
import type { Column, ColumnPlan } from "./columns";
import { isPooled, rejectWholeUsers } from "./pool";
import { cellValues, idProblems, NOT_REJECTED, PROBLEM_TYPE, stagedCell } from "./staged";
import { type SettledTag, selectInterpreted } from "./values";

const MISFITS: Record<TagKind, string> = {
  choice: "longValue",
  number: "notNumber",
  date: "notDate",
  boolean: "notBoolean",
};

export interface RejectionGroup {
  readonly problem: string;
  /** The column at fault, or -1. */
  readonly column: number;
  readonly rows: number;
  readonly firstLine: number;
  readonly example: string;
}

export function isIdentifier(value: Sql): Sql {
  return sql`NOT ${isNoId(scrubbed(value))}`;
}

/** An identifier column's values in a staged row, trimmed. They are cleaned when they are read. */
export function identifierValues(plan: ColumnPlan, column: Column): Sql {
  if (column.index === plan.idIndex) return sql`[id]`;
  return sql`arrayMap(part -> ${trimmed(raw("part"))}, ${cellValues(column)})`;
}

/** Fills the scratch table `skipped` with the rows that cannot be imported. A row is taken whole or not at all. */
export async function rejectRows(
  bench: Workbench,
  plan: ColumnPlan,
  tags: readonly SettledTag[],
  rows: number,
): Promise<RejectionGroup[]> {
  const skipped = await bench.createTable(
    "skipped",
    sql`row UInt32, reason ${PROBLEM_TYPE}, column Int32`,
    "row",
  );
  const misfits = await bench.createTable("misfits", sql`field UInt32, spelling String`, "field");
  await bench.run(
    sql`INSERT INTO ${misfits} SELECT field, spelling FROM ${selectInterpreted(bench, tags)} WHERE NOT fits`,
  );
  const misfitFields = await bench.rows<{ field: number }>(
    sql`SELECT DISTINCT field FROM ${misfits}`,
  );

  const checks = [
    sql`(toString(problem), if(problem IN ('tooFewCells', 'tooManyCells'), -1, ${plan.idIndex ?? -1}))`,
    ...tags
      .filter(({ field }) => misfitFields.some((misfit) => misfit.field === field))
      .map((tag) => {
        const misfit = sql`part IN (SELECT spelling FROM ${misfits} WHERE field = ${tag.field})`;
        return sql`(if(arrayExists(part -> ${misfit}, ${cellValues(tag)}), ${MISFITS[tag.kind]}, ''), ${tag.index})`;
      }),
    ...plan.identifiers.flatMap(({ type: { hash }, columns }) =>
      columns.map((column) => {
        const value = raw("value");
        const cases = hash
          ? sql`NOT ${isNoId(value)} AND NOT ${isDigest(hash, value)}, 'notDigest'`
          : idProblems(value);
        const clean = sql`arrayMap(stored -> ${scrubbed(raw("stored"))}, ${identifierValues(plan, column)})`;
        const problems = sql`arrayMap(value -> multiIf(${cases}, ''), ${clean})`;
        return sql`(arrayFirst(found -> found != '', ${problems}), ${column.index})`;
      }),
    ),
  ];
  await bench.run(sql`
    INSERT INTO ${skipped}
    SELECT row, fault.1, fault.2
    FROM (SELECT row, arrayFirst(check -> check.1 != '', [${join(checks)}]) AS fault FROM ${bench.table("staged")} WHERE row <= ${rows})
    WHERE fault.1 != ''`);
  if (tags.some(isPooled) && (await bench.hasRows(skipped))) await rejectWholeUsers(bench, rows);

  return groupRejections(bench, plan);
}

/** The rows as they were staged, and the reasons for which some are left out. */
export interface RejectionTables {
  readonly staged: Sql;
  readonly skipped: Sql;
}

export function groupRejections(
  bench: Workbench,
  plan: ColumnPlan,
  tables?: RejectionTables,
): Promise<RejectionGroup[]> {
  return bench.rows(sql`
    SELECT toString(reason) AS problem, column, count() AS rows, min(line) AS firstLine,
      leftUTF8(argMin(cells[column + 1], line), 60) AS example
    FROM (${selectRejected(bench, plan, tables)}) GROUP BY problem, column ORDER BY problem = 'sameUser', rows DESC, firstLine`);
}

function selectRejected(
  bench: Workbench,
  plan: ColumnPlan,
  { staged, skipped }: RejectionTables = {
    staged: bench.table("staged"),
    skipped: bench.table("skipped"),
  },
): Sql {
  const rejected = sql`(SELECT * FROM ${skipped} WHERE reason NOT IN ${NOT_REJECTED})`;
  return sql`
    SELECT line, reason, column, cells
    FROM (
      SELECT row, line, [${join(plan.names.map((_, index) => stagedCell(plan, index)))}] AS cells
      FROM ${staged} WHERE row IN (SELECT row FROM ${rejected})
    ) AS original
    JOIN ${rejected} AS rejected USING row`;
}

/** Writes the rejected rows to the file store, one JSON array a line, and returns the file's key. */
export async function storeRejectedRows(
  bench: Workbench,
  plan: ColumnPlan,
  tables?: RejectionTables,
): Promise<string> {
  const { warehouse, files } = bench.stores;
  const key = newRejectedRowsKey(bench.allocation);
  await warehouse.home.read(
    sql`${selectRejected(bench, plan, tables)} ORDER BY line FORMAT JSONCompactEachRow`,
    (bytes) => files.write(key, bytes),
    bench.options,
  );
  return key;
}

/** Part of the transaction that ends the job. */
export async function keepRejectedRows(
  transaction: Transaction,
  jobId: string,
  { key, columns }: { key: string; columns: readonly string[] },
): Promise<void> {
  await transaction.rejectedRows.create({
    data: { jobId, fileKey: key, columns: columns.map(toStorableText) },
  });
}
