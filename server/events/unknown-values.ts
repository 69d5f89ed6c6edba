import pLimit from "p-limit";
import type { Catalog } from "../catalog/catalog";
import type { EventFilter, PropertyFilter } from "../rules/events/filter";
import { hasOneOf, isCommitted, keyOf } from "../rules/events/sql";
import { quoteSome } from "../rules/normalise";
import { type Notice, notice } from "../shared/notices";
import type { Stores } from "../stores";
import type { StatementOptions } from "../warehouse/shard";
import { sql } from "../warehouse/sql";

/** A longer list was pasted, not typed, and looking for every value would cost as much as the count. */
const MOST_VALUES_CHECKED = 20;

/** A value that no event has is not an error, since events keep coming, but it is often a slip. */
export async function warnOfUnknownValues(
  { warehouse, memory }: Stores,
  { workspace: { events } }: Catalog,
  filters: readonly { filter: EventFilter; node?: string }[],
  options: StatementOptions,
): Promise<Notice[]> {
  async function isKnown(
    { key, revision }: EventFilter,
    { property }: PropertyFilter,
    keys: readonly string[],
  ): Promise<boolean> {
    const name = JSON.stringify([key, property.spellings, keys]);
    const remembered = memory.propertyValues.get(name);
    if (remembered === true || remembered === revision) return remembered === true;
    const rows = await warehouse.rowsOfEveryShard(
      sql`SELECT ${keyOf(property)} FROM events
        WHERE event = ${key} AND ${hasOneOf(property, keys)} AND ${isCommitted(events)} LIMIT 1`,
      options,
    );
    memory.propertyValues.set(name, rows.length > 0 || revision);
    return rows.length > 0;
  }

  const tests = filters.flatMap((each) => each.filter.where.map((test) => ({ ...each, test })));
  const warnings = await pLimit(2).map(tests, async ({ filter, test, node }) => {
    const { values = [], property } = test;
    if (values.length > MOST_VALUES_CHECKED || property.spellings.length === 0) return [];
    const unknown: string[] = [];
    for (const { given, keys } of values) {
      if (!(await isKnown(filter, test, keys))) unknown.push(given);
    }
    if (unknown.length === 0) return [];
    const event = events.names.get(filter.key)?.name ?? filter.key;
    const params = { event, property: property.name, ...quoteSome(unknown) };
    return [notice("event.unknownValues", params, node)];
  });
  return warnings.flat();
}
