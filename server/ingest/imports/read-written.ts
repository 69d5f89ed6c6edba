// A small file that needed the careful path still ends as a small layer, since inverting it in SQL takes several
// statements for each tag.
import type { HeldValue } from "#engine/layers/small/columns";
import { HeldValues } from "#engine/layers/small/held-values";
import { storesCanonical } from "#engine/layers/table";
import type { Workbench } from "#engine/layers/workbench";
import { fieldColumn, layerTable } from "#platform/warehouse/schema";
import { join, sql } from "#platform/warehouse/sql";
import { needsCare } from "../publishing/publish-small";
import type { SmallFile } from "./load-small";
import { describeWritten, type Written } from "./load-staged";
import { isSmall } from "./small-rows";

/** Each list is in the order of the plan's tags or identifier types. */
interface Row {
  code: number;
  ordinals: number[][];
  identifiers: [raw: string, canonical: string][][];
}

/** Nothing if the rows are too many, or if a second layer has to put back what they must not change. */
export async function readWritten(
  bench: Workbench,
  written: Written,
): Promise<SmallFile | undefined> {
  const { stores, catalog, allocation } = bench;
  const { plan, fields, stagedRows, reservations } = written;
  const { smallLoadCells } = stores.settings;
  if (!isSmall(stagedRows, plan, smallLoadCells) || reservations || needsCare(catalog, fields))
    return undefined;
  // A few cells may still list very many values.
  const { items } = await bench.row<{ items: number }>(
    sql`SELECT sum(weight) AS items FROM ${bench.table("values")}`,
  );
  if (items > smallLoadCells) return undefined;

  const ordinals = fields.map(({ field, multiple }) =>
    multiple ? fieldColumn(field) : sql`[${fieldColumn(field)}]`,
  );
  const identifiers = plan.identifiers.map(({ field, type }) => {
    const column = fieldColumn(field);
    return sql`arrayZip(${column}, ${storesCanonical(type) ? sql`${column}_canonical` : sql`arrayMap(value -> '', ${column})`})`;
  });
  const [rows, values] = await Promise.all([
    stores.warehouse.rowsOfEveryShard<Row>(
      sql`SELECT code, [${join(ordinals)}] AS ordinals, [${join(identifiers)}] AS identifiers FROM ${layerTable(allocation)}`,
      bench.options,
    ),
    bench.rows<HeldValue & { place: string }>(
      sql`SELECT concat(field, ' ', ordinal) AS place, number, key, label FROM ${bench.table("values")}`,
    ),
  ]);
  const named = new Map(values.map(({ place, ...value }) => [place, value]));
  // A user who had several rows in the file has several here, with further identifiers.
  function gather(valuesOf: (row: Row) => HeldValue[] | undefined): Map<number, HeldValue[]> {
    const given = new Map<number, HeldValue[]>();
    for (const row of rows)
      given.set(row.code, [...(given.get(row.code) ?? []), ...(valuesOf(row) ?? [])]);
    return given;
  }
  const tags = fields.map((tag, index) => ({
    ...tag,
    given: gather((row) =>
      row.ordinals[index]?.flatMap((ordinal) => named.get(`${tag.field} ${ordinal}`) ?? []),
    ),
  }));
  const { kept, ...loaded } = await describeWritten(written, tags, ({ given }) =>
    [...given.values()].some((own) => own.length > 0),
  );
  return {
    ...loaded,
    load: {
      readAt: catalog.workspace,
      codes: [...new Set(rows.map(({ code }) => code))],
      held: new HeldValues(stores, catalog),
      tags: kept.map(({ name, kind, multiple, caseSensitive, given }) => ({
        name,
        kind,
        multiple,
        caseSensitive,
        given,
      })),
      identifiers: plan.identifiers.map(({ type }, index) => ({
        type,
        given: gather((row) =>
          row.identifiers[index]?.map(([label, key]) => ({ number: "0", key, label })),
        ),
      })),
    },
  };
}
