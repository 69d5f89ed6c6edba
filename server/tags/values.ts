import type { CatalogTag } from "../catalog/catalog";
import { whileWaiting } from "../estimates/options";
import { valueKey } from "../rules/selection";
import type { ValueList, ValueQuery } from "../shared/tags";
import { foldName } from "../shared/text";
import type { Stores } from "../stores";
import { folded } from "../warehouse/cells";
import { NUMBER_TYPE } from "../warehouse/schema";
import { array, join, raw, type Sql, sql } from "../warehouse/sql";
import { selectTotals } from "./totals";

function matching(tag: CatalogTag, { search, only }: ValueQuery): Sql {
  const tests = [sql`1`];
  const text = foldName(search ?? "").toWellFormed();
  if (text !== "") {
    const isFolded = tag.kind === "choice" && !tag.caseSensitive;
    tests.push(sql`position(${isFolded ? raw("key") : folded(raw("label"))}, ${text}) > 0`);
  }
  if (only) {
    const keys = only.flatMap((value) => valueKey(tag, value) ?? []);
    tests.push(
      tag.kind === "choice"
        ? sql`key IN ${array("String", keys)}`
        : sql`number IN ${array(NUMBER_TYPE, keys)}`,
    );
  }
  return join(tests, " AND ");
}

export async function listValues(
  stores: Stores,
  query: ValueQuery,
  signal?: AbortSignal,
): Promise<ValueList> {
  const catalog = await stores.catalog.read();
  const tag = catalog.requireTag(query.key);
  const counts = selectTotals(tag.layers);
  const order = tag.kind === "number" || tag.kind === "date" ? "number" : "total DESC, key, number";
  const values = await stores.warehouse.home.rows<ValueList["values"][number]>(
    sql`SELECT label AS value, total AS count FROM (${counts}) WHERE ${matching(tag, query)}
      ORDER BY ${raw(order)} LIMIT ${query.limit + 1} OFFSET ${query.offset}`,
    whileWaiting(signal),
  );
  return { values: values.slice(0, query.limit), more: values.length > query.limit };
}
