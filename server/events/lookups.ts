// The lookup tables that conditions on events can filter by.

import type { Catalog } from "../catalog/catalog";
import { nameDependants } from "../catalog/dependants";
import { loadCatalog } from "../catalog/load";
import { rulesOf, usesOfRule } from "../catalog/uses";
import type { Transaction } from "../db/types";
import { whileWaiting } from "../estimates/options";
import { guardValues } from "../personal/properties";
import { behaviourDefinitionSchema } from "../shared/behaviours";
import { CorralError } from "../shared/errors";
import type { Lookups, LookupValueQuery } from "../shared/events";
import type { RuleContent } from "../shared/rule";
import { foldName } from "../shared/text";
import type { Stores } from "../stores";
import { sql } from "../warehouse/sql";
import { queryReader } from "./query-reader";

export function listLookups({ workspace }: Catalog): Lookups {
  const lookups = [...workspace.lookups.values()];
  return { lookups: lookups.map(({ name, key, copy }) => ({ name, key, columns: copy.columns })) };
}

export async function suggestLookupValues(
  stores: Stores,
  { search = "", limit, ...reference }: LookupValueQuery,
  signal?: AbortSignal,
): Promise<{ values: string[] }> {
  const { cells } = queryReader(await stores.catalog.read()).lookupColumn(reference);
  const rows = await stores.warehouse.home.rows<{ value: string }>(
    sql`SELECT min(lookup_text) AS value FROM ${cells}
      WHERE position(lowerUTF8(lookup_text), ${foldName(search).toWellFormed()}) > 0
      GROUP BY lowerUTF8(lookup_text) ORDER BY count() DESC, value LIMIT ${limit}`,
    whileWaiting(signal),
  );
  const values = rows.map(({ value }) => value);
  const show = guardValues(stores, reference.column, undefined, values);
  return { values: values.filter((value) => show(value) === value) };
}

/** Part of a transaction that changes the catalog. The refusal names only what is in the `view`. */
export async function refuseIfRulesNeed(
  transaction: Transaction,
  view: Catalog,
  table: string,
): Promise<void> {
  const catalog = await loadCatalog(transaction, view.whole);
  const reads = (rule: RuleContent): boolean => usesOfRule(rule).lookups.includes(table);
  const behaviours = (await transaction.behaviour.findMany()).filter(({ definition }) =>
    behaviourDefinitionSchema.parse(definition).where.some(({ lookup }) => lookup?.table === table),
  );
  const entries = [
    ...[...catalog.tags, ...catalog.audiences].filter((entry) => rulesOf(entry).some(reads)),
    ...catalog.tags.filter(({ id }) => behaviours.some(({ tagId }) => tagId === id)),
  ];
  if (entries.length > 0) {
    throw new CorralError("lookup.inUse", { table, ...nameDependants(view, entries) });
  }
  const presets = [...catalog.workspace.consent].flatMap(([key, rule]) => (reads(rule) ? key : []));
  if (presets.length > 0) {
    throw new CorralError("consent.needs", { name: table, presets: presets.join(", ") });
  }
}
