// A query can carry an event's properties into rows that every role reads, so they are guarded there too.

import type { Catalog } from "../catalog/catalog";
import { guardValues } from "../personal/properties";
import type { MetricDefinition, MetricResult, MetricRow } from "../shared/metrics";
import { foldName } from "../shared/text";
import type { Stores } from "../stores";

/** What admins said of the properties that the query names. One that is personal decides. */
function markOfQuery(
  { workspace }: Catalog,
  { query, events }: MetricDefinition,
): boolean | undefined {
  // Without its escapes, a name in quotes reads as the property is spelt.
  const text = foldName(query).replace(/\\(.)/g, "$1");
  const marks = [...workspace.events.names.values()]
    .filter(({ key }) => events.length === 0 || events.map(foldName).includes(key))
    .flatMap(({ personal }) => personal.filter(({ key }) => text.includes(`'${key}'`)));
  return marks.length > 0 ? marks.some(({ isPersonal }) => isPersonal) : undefined;
}

/** A number is a count or a score. */
function textsIn(cell: unknown): string[] {
  if (typeof cell === "string") return [cell];
  if (typeof cell !== "object" || cell === null) return [];
  return (Array.isArray(cell) ? cell : Object.entries(cell)).flatMap(textsIn);
}

/** The keys of features are the users that were asked for. */
export async function guardRows(
  stores: Stores,
  definition: MetricDefinition,
  { key, columns }: MetricResult,
  rows: MetricRow[],
): Promise<MetricRow[]> {
  if (!stores.guardsPersonal) return rows;
  const mark = markOfQuery(await stores.catalog.read(), definition);
  const show = new Map(
    columns.map(({ name }) => {
      const texts = rows.flatMap(({ values }) => textsIn(values[name]));
      return [name, guardValues(stores, name, mark, texts)];
    }),
  );
  const keys = definition.perUser ? [] : rows.map((row) => row.key);
  const showKey = guardValues(stores, definition.engagement?.property ?? key.name, mark, keys);
  return rows.map((row) => ({
    ...row,
    key: definition.perUser ? row.key : showKey(row.key),
    values: Object.fromEntries(
      Object.entries(row.values).map(([name, cell]) => [
        name,
        typeof cell === "string" ? show.get(name)?.(cell) : cell,
      ]),
    ),
  }));
}
