// The values that a movement chart tells apart. Every user is in at least one of its rows on each day.
import type { CatalogTag } from "#kernel/catalog/catalog";
import { valueKey } from "#kernel/catalog/values";
import type { Stores } from "#kernel/stores";
import { showValue } from "#library/personal/tags";
import { inValueOrder } from "#library/tags/order";
import { selectRoughTotals } from "#library/tags/past-values";
import type { StatementOptions } from "#platform/warehouse/shard";
import { sql } from "#platform/warehouse/sql";
import { HISTORY_LIMITS } from "#shared/history";
import type { MovementValue } from "#shared/movement";
import type { RuleNode } from "#shared/rule";
import { breakdownRowOf, listRanges, MOST_BREAKDOWN_ROWS } from "../lift/breakdown";

interface MovementRow extends MovementValue {
  readonly node: RuleNode;
}

/** The commonest values of the two days: choices by how common they are, and the rest in order. */
async function listCommonest(
  stores: Stores,
  tag: CatalogTag,
  states: readonly CatalogTag[],
  options: StatementOptions,
): Promise<string[]> {
  const totals = selectRoughTotals(states.flatMap(({ layers }) => layers));
  const rows = await stores.warehouse.home.rows<{ value: string }>(
    sql`SELECT label AS value FROM (${totals} ORDER BY total DESC, number, key LIMIT ${HISTORY_LIMITS.movementValues})
      ORDER BY number, total DESC, key`,
    options,
  );
  const merged = rows.map(
    ({ value }) => tag.mergesByKey.get(valueKey(tag, value) ?? "")?.into ?? value,
  );
  // A flow's rule names its value, so one that would have to be masked goes among the others.
  return [...new Set(merged)].filter((value) => showValue(stores, tag, value) === value);
}

/** `states` are the tag as it was on each of the two days. */
export async function listMovementRows(
  stores: Stores,
  tag: CatalogTag,
  states: readonly CatalogTag[],
  options: StatementOptions,
): Promise<MovementRow[]> {
  const ranges = listRanges(tag).slice(0, MOST_BREAKDOWN_ROWS);
  const values =
    ranges.length > 0
      ? []
      : (tag.definition?.values.map(({ value }) => value) ??
        (await listCommonest(stores, tag, states, options)));
  const named = [...ranges, ...inValueOrder(tag, values).map((own) => breakdownRowOf(tag, own))];
  // In a tag that starts at zero, a rule finds 0 for the users who have no value.
  const include: RuleNode = tag.startsAtZero ? { type: "all" } : { type: "has", tag: tag.key };
  const children = named.map(({ node }) => node);
  const others: RuleNode =
    children.length > 0 ? { type: "except", include, exclude: { type: "or", children } } : include;
  return [
    ...named.map((row) => ({ ...row, isOther: false })),
    { value: null, isOther: true, node: others },
    ...(tag.startsAtZero ? [] : [{ ...breakdownRowOf(tag, null), isOther: false }]),
  ];
}
