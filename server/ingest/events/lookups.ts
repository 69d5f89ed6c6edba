// The lookup tables that conditions on events can filter by.

import { whileWaiting } from "#engine/counts/options";
import { queryReader } from "#engine/event-store/query-reader";
import type { Catalog } from "#kernel/catalog/catalog";
import { OF_FILE } from "#kernel/catalog/lookups";
import type { Stores } from "#kernel/stores";
import { guardValues } from "#library/personal/properties";
import { foldedValue } from "#platform/warehouse/spelling";
import { sql } from "#platform/warehouse/sql";
import type { Lookups, LookupValueQuery } from "#shared/events";
import { foldValue } from "#shared/spelling";

export function listLookups({ workspace }: Catalog): Lookups {
  const lookups = [...workspace.lookups.values()];
  return {
    lookups: lookups.map(({ name, key, copy }) => ({
      name,
      key,
      columns: copy.columns,
      origin: copy.identity === OF_FILE ? "file" : "source",
    })),
  };
}

export async function suggestLookupValues(
  stores: Stores,
  { search = "", limit, ...reference }: LookupValueQuery,
  signal?: AbortSignal,
): Promise<{ values: string[] }> {
  const { cells } = queryReader(await stores.catalog.read()).lookupColumn(reference);
  const key = foldedValue(sql`lookup_text`);
  const rows = await stores.warehouse.home.rows<{ value: string }>(
    sql`SELECT min(lookup_text) AS value FROM ${cells}
      WHERE position(${key}, ${foldValue(search).toWellFormed()}) > 0
      GROUP BY ${key} ORDER BY count() DESC, value LIMIT ${limit}`,
    whileWaiting(signal),
  );
  const values = rows.map(({ value }) => value);
  const show = guardValues(stores, reference.column, undefined, values);
  return { values: values.filter((value) => show(value) === value) };
}
