import { whileWaiting } from "#engine/counts/options";
import { selectValueCounts } from "#engine/layers/value-counts";
import type { SetNode } from "#engine/rules/sets";
import type { CatalogTag } from "#kernel/catalog/catalog";
import { refuseGuardedTags } from "#library/personal/tags";
import { countComputedValues, withComputedValues } from "#library/tags/computed";
import { labelOf } from "#library/tags/labels";
import { byPlace, placeOf } from "#library/tags/order";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { Lift } from "#shared/lift";
import type { RuleNode } from "#shared/rule";
import { describeRange, edgesOf } from "../tgi/ranges";
import type { Counting } from "./outcomes";

export const MOST_BREAKDOWN_ROWS = 20;

/** One row of a breakdown. */
export interface BreakdownRow extends Pick<Lift["breakdown"][number], "value" | "label" | "range"> {
  readonly node: RuleNode;
}

/** The values that are commonest among the users, and one more if there are more. */
async function listCommonest(
  { stores, catalog, sets, signal }: Counting,
  tag: CatalogTag,
  users: SetNode,
  most: number,
): Promise<string[]> {
  const { warehouse } = stores;
  const groups = [users];
  const stored = tag.derived ? undefined : selectValueCounts(warehouse, sets, [tag], groups);
  const computed = await countComputedValues(stores, catalog, [tag], { sets, groups, signal });
  const rows = await warehouse.home.rows<{ label: string }>(
    sql`SELECT label FROM (${withComputedValues(stored, [tag], computed, 1)}) WHERE count0 > 0
      ORDER BY number, count0 DESC, key LIMIT ${most + 1}`,
    whileWaiting(signal),
  );
  return rows.map(({ label }) => label);
}

/** None unless the tag is grouped into ranges. */
export function listRanges(tag: CatalogTag): BreakdownRow[] {
  const edges = edgesOf([tag]).get(tag.id) ?? [];
  if (edges.length === 0) return [];
  return Array.from({ length: edges.length + 1 }, (_, index) => {
    const { value, range } = describeRange(tag, edges, index);
    return { value, range, node: { type: "range", tag: tag.key, ...range } };
  });
}

/** `value` is a range's name where the tag has ranges. Null stands for the users without a value. */
export function breakdownRowOf(tag: CatalogTag, value: string | null): BreakdownRow {
  const { key } = tag;
  if (value === null) return { value, node: { type: "not", child: { type: "has", tag: key } } };
  const ranges = listRanges(tag);
  if (ranges.length === 0) {
    return { value, ...labelOf(tag, value), node: { type: "tag", tag: key, in: [value] } };
  }
  const found = ranges.find((range) => range.value === value);
  if (!found) throw new CorralError("analysis.noSuchCell");
  return found;
}

/** `most` limits a tag's own values. */
export async function listBreakdownRows(
  counting: Counting,
  tag: CatalogTag,
  users: SetNode,
  most = MOST_BREAKDOWN_ROWS,
): Promise<{ breakdownRows: BreakdownRow[]; isCut: boolean }> {
  await refuseGuardedTags(counting.stores, counting.catalog, [tag]);
  const ranges = listRanges(tag);
  const limit = ranges.length > 0 ? MOST_BREAKDOWN_ROWS : most;
  const all =
    ranges.length > 0
      ? ranges
      : (await listCommonest(counting, tag, users, most)).map((value) =>
          breakdownRowOf(tag, value),
        );
  const shown = byPlace(all.slice(0, limit), ({ value }) => placeOf(tag, value ?? ""));
  const without = tag.startsAtZero ? [] : [breakdownRowOf(tag, null)];
  return { breakdownRows: [...shown, ...without], isCut: all.length > limit };
}
