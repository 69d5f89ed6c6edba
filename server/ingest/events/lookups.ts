// The lookup tables that conditions on events can filter by.

import { whileWaiting } from "../../engine/counts/options";
import { queryReader } from "../../engine/event-store/query-reader";
import type { Catalog } from "../../kernel/catalog/catalog";
import { nameDependants } from "../../kernel/catalog/dependants";
import { loadCatalog } from "../../kernel/catalog/load";
import { rulesOf, usesOfRule } from "../../kernel/catalog/uses";
import type { Stores } from "../../kernel/stores";
import { guardValues } from "../../library/personal/properties";
import type { Transaction } from "../../platform/db/types";
import { sql } from "../../platform/warehouse/sql";
import { behaviourDefinitionSchema } from "../../shared/behaviours";
import { CorralError } from "../../shared/errors";
import type { Lookups, LookupValueQuery } from "../../shared/events";
import type { RuleContent } from "../../shared/rule";
import { foldName } from "../../shared/text";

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
