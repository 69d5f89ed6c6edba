import type { CatalogTag } from "../catalog/catalog";
import { whileWaiting } from "../estimates/options";
import { describeRange, edgesOf } from "../reports/ranges";
import type { SetNode } from "../rules/sets";
import type { Lift } from "../shared/lift";
import type { RuleNode } from "../shared/rule";
import { countComputedValues, withComputedValues } from "../tags/computed";
import { selectValueCounts } from "../tags/counts";
import { labelOf } from "../tags/labels";
import { sql } from "../warehouse/sql";
import type { Counting } from "./outcomes";

export const MOST_SEGMENTS = 20;

/** One row of a breakdown. */
export interface Segment extends Pick<Lift["breakdown"][number], "value" | "label" | "range"> {
  readonly node: RuleNode;
}

/** The values that are commonest among the users, and one more if there are more. */
async function listCommonest(
  { stores, catalog, sets, signal }: Counting,
  tag: CatalogTag,
  users: SetNode,
): Promise<string[]> {
  const { warehouse } = stores;
  const groups = [users];
  const stored = tag.derived ? undefined : selectValueCounts(warehouse, sets, [tag], groups);
  const computed = await countComputedValues(stores, catalog, [tag], { sets, groups, signal });
  const rows = await warehouse.home.rows<{ label: string }>(
    sql`SELECT label FROM (${withComputedValues(stored, [tag], computed, 1)}) WHERE count0 > 0
      ORDER BY number, count0 DESC, key LIMIT ${MOST_SEGMENTS + 1}`,
    whileWaiting(signal),
  );
  return rows.map(({ label }) => label);
}

export async function listSegments(
  counting: Counting,
  tag: CatalogTag,
  users: SetNode,
): Promise<{ segments: Segment[]; isCut: boolean }> {
  const { key } = tag;
  const edges = edgesOf([tag]).get(tag.id) ?? [];
  const ranges = Array.from({ length: edges.length + 1 }, (_, index) => index);
  const all: Segment[] =
    edges.length > 0
      ? ranges
          .map((index) => describeRange(tag, edges, index))
          .map(({ value, range }) => ({
            value,
            range,
            node: { type: "range", tag: key, ...range },
          }))
      : (await listCommonest(counting, tag, users)).map((value) => ({
          value,
          ...labelOf(tag, value),
          node: { type: "tag", tag: key, in: [value] },
        }));
  const without: Segment = { value: null, node: { type: "not", child: { type: "has", tag: key } } };
  return { segments: [...all.slice(0, MOST_SEGMENTS), without], isCut: all.length > MOST_SEGMENTS };
}
