import type { Run } from "#engine/layers/run";
import type { CatalogTag } from "#kernel/catalog/catalog";
import { identifier, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Column } from "../format";

/** Any decimal number of this many digits comes back from a double as it was. */
const DIGITS_OF_DOUBLE = 15;

const TYPED = {
  choice: "item",
  date: "toDate32(item)",
  boolean: "toBool(item)",
} as const satisfies Record<Exclude<CatalogTag["kind"], "number">, string>;

/** A double where that rounds nothing, since every reader has it. Otherwise the smallest type that is exact. */
async function numberIn(run: Run, rows: Sql, index: number): Promise<Sql> {
  const { digits, whole, scale, fitsInteger } = await run.stores.warehouse.home.row<
    Record<"digits" | "whole" | "scale" | "fitsInteger", number>
  >(
    sql`SELECT max(length(trim(BOTH '0' FROM concat(front, back)))) AS digits,
        max(length(front)) AS whole, max(length(back)) AS scale,
        min(toString(toInt64OrZero(item)) = item) AS fitsInteger
      FROM (SELECT arrayJoin(c${raw(index)}) AS item, extract(item, '[0-9]+') AS front, extract(item, '[.]([0-9]+)') AS back FROM ${rows})`,
    run.options,
  );
  if (digits <= DIGITS_OF_DOUBLE) return sql`toFloat64(item)`;
  if (fitsInteger) return sql`toInt64(item)`;
  return sql`CAST(item, 'Decimal(${raw(whole + scale <= 38 ? 38 : 76)}, ${raw(scale)})')`;
}

/** `rows` has what `ids` are expressions of, and a list of texts `c<N>` for each column. */
export async function selectParquet(
  run: Run,
  rows: Sql,
  names: readonly string[],
  ids: readonly Sql[],
  columns: readonly Column[],
): Promise<Sql> {
  // Only a row of several IDs can lack one.
  const cells = ids.map((id) => (ids.length > 1 ? sql`nullIf(${id}, '')` : id));
  for (const [index, { tag }] of columns.entries()) {
    const kind = tag?.kind ?? "choice";
    const typed = kind === "number" ? await numberIn(run, rows, index) : raw(TYPED[kind]);
    const items = sql`arrayMap(item -> ${typed}, c${raw(index)})`;
    cells.push(tag?.multiple ? items : sql`arrayElementOrNull(${items}, 1)`);
  }
  // The row is one tuple, so that no name that a tag was given can shadow a column.
  const named = names.map(
    (name, index) => sql`source.row.${raw(index + 1)} AS ${identifier(name)}`,
  );
  return sql`SELECT ${join(named)} FROM (SELECT tuple(${join(cells)}) AS row FROM ${rows}) AS source FORMAT Parquet`;
}
