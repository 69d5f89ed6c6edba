// A property whose values are not a lookup table's keys matches nothing, and a count alone would not say why.
import { hash } from "node:crypto";
import type { Catalog } from "#kernel/catalog/catalog";
import { keysOfLookup, type Lookup } from "#kernel/catalog/lookups";
import type { Stores } from "#kernel/stores";
import { withoutZeroFraction } from "#platform/warehouse/cells";
import type { StatementOptions } from "#platform/warehouse/shard";
import { among, raw, type Sql, sql } from "#platform/warehouse/sql";
import { type Notice, notice } from "#shared/notices";
import { isVisible } from "../event-store/visible";
import type { EventFilter, Property } from "../rules/conditions/event-filter";
import { eachValueOf, keyOf } from "../rules/conditions/event-sql";

const EVENTS_TRIED = 50_000;
const VALUES_TRIED = 5000;

/** The digits of a whole number, however a spreadsheet dressed them. It is empty for any other key. */
function bareDigits(key: Sql): Sql {
  const isDressed = sql`match(${key}, ${"^([0-9]+[.]00?|[0-9]{1,3}([,. '][0-9]{3})+)$"})`;
  const undressed = sql`replaceRegexpAll(${withoutZeroFraction(key)}, '[^0-9]', '')`;
  return sql`ifNull(toString(toUInt128OrNull(if(${isDressed}, ${undressed}, ${key}))), '')`;
}

interface KeyedBy {
  readonly filter: Pick<EventFilter, "key">;
  readonly property: Property;
  readonly lookup: Lookup;
  readonly node?: string | undefined;
}

const FINDINGS = [undefined, "lookup.nearMisses", "lookup.noMatches"] as const;

/** A position in `FINDINGS`, or undefined if no event has the property yet. */
async function tryKeys(
  { warehouse }: Stores,
  catalog: Catalog,
  { filter, property, lookup }: KeyedBy,
  options: StatementOptions,
): Promise<number | undefined> {
  const sample = warehouse.gathered(sql`
    SELECT ${keyOf(property, raw("text"))} AS tried FROM (
      SELECT ${eachValueOf(property)} AS text FROM events
      WHERE event = ${filter.key} AND ${isVisible(warehouse, catalog)} LIMIT ${EVENTS_TRIED}
    ) WHERE text != ''`);
  const rows = await warehouse.home.rows<{ tried: string; bare: string }>(
    sql`SELECT DISTINCT tried, ${bareDigits(raw("tried"))} AS bare FROM ${sample} LIMIT ${VALUES_TRIED}`,
    options,
  );
  if (rows.length === 0) return undefined;
  const keys = keysOfLookup(lookup);
  const texts = rows.map(({ tried }) => tried);
  const held = await warehouse.home.rows<{ key: string }>(
    sql`SELECT lookup_key AS key FROM ${keys} WHERE lookup_key IN ${among("String", texts)}`,
    options,
  );
  const found = new Set(held.map(({ key }) => key));
  const missed = rows.flatMap(({ tried, bare }) => (found.has(tried) || !bare ? [] : bare));
  const isNear = sql`${bareDigits(raw("lookup_key"))} IN ${among("String", missed)}`;
  if (missed.length > 0 && (await warehouse.home.hasRows(sql`${keys} WHERE ${isNear}`, options)))
    return FINDINGS.indexOf("lookup.nearMisses");
  return FINDINGS.indexOf(found.size > 0 ? undefined : "lookup.noMatches");
}

/** Tries the property's values in some of the events. */
export async function warnOfMissedKeys(
  stores: Stores,
  catalog: Catalog,
  keyed: KeyedBy,
  options: StatementOptions,
): Promise<Notice[]> {
  const { filter, property, lookup, node } = keyed;
  const { propertyValues } = stores.memory;
  // Tracking raises an event's revision every second, so the answer is kept until the next load instead.
  const state = ["keys", filter.key, property, lookup.state, catalog.workspace.publishedAt];
  const question = hash("sha256", JSON.stringify(state), "base64");
  const finding = propertyValues.get(question) ?? (await tryKeys(stores, catalog, keyed, options));
  propertyValues.set(question, finding);
  const code = FINDINGS[Number(finding)];
  return code ? [notice(code, { property: property.name, table: lookup.name }, node)] : [];
}
