// A derived tag's values and merged values have no stored count, and a sum would count some users twice. They are
// counted as the rules that name them, so they cannot disagree with the canvas.

import { chunk } from "es-toolkit";
import { countSets } from "#engine/counts/count";
import { whileWaiting } from "#engine/counts/options";
import { planRules } from "#engine/counts/plan";
import { SetBuilder, type SetNode } from "#engine/rules/sets";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { valueKey } from "#kernel/catalog/values";
import type { Stores } from "#kernel/stores";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { among, array, join, raw, type Sql, sql, tuple } from "#platform/warehouse/sql";
import type { AsOf, RuleNode } from "#shared/rule";

const SETS_PER_STATEMENT = 200;

export interface ComputedValue {
  readonly tag: number;
  readonly key: string;
  readonly value: string;
  /** In everyone, and then in each group. */
  readonly counts: readonly number[];
}

interface Counting {
  readonly sets?: SetBuilder;
  /** Built by `sets`. */
  readonly groups?: readonly SetNode[];
  readonly signal?: AbortSignal | undefined;
  /** For the values of a past day. */
  readonly asOf?: AsOf | undefined;
}

/** For each node, its count in everyone and then in each group. */
export async function countNodes(
  stores: Stores,
  catalog: Catalog,
  nodes: readonly RuleNode[],
  { sets = new SetBuilder(catalog.workspace.everyone), groups = [], signal }: Counting,
): Promise<number[][]> {
  const { toSet } = await planRules(stores, catalog, nodes, whileWaiting(signal), sets);
  const rows = nodes.map(toSet).map((set) => [set, ...groups.map((own) => sets.and([set, own]))]);
  const counts = new Map(rows.flat().map((set) => [set, stores.memory.counts.get(set.key)]));
  const missing = [...counts.keys()].filter((set) => counts.get(set) === undefined);
  for (const batch of chunk(missing, SETS_PER_STATEMENT)) {
    const found = await countSets(stores, catalog, sets.everyone, batch, signal);
    for (const [index, set] of batch.entries()) {
      counts.set(set, found[index]);
      stores.memory.counts.set(set.key, found[index]);
    }
  }
  return rows.map((row) => row.map((set) => counts.get(set) ?? 0));
}

export async function countComputedValues(
  stores: Stores,
  catalog: Catalog,
  tags: readonly CatalogTag[],
  counting: Counting,
): Promise<ComputedValue[]> {
  const computed: ComputedValue[] = [];
  for (const tag of tags) {
    const values =
      tag.definition?.values.map(({ value }) => value) ??
      [...new Set(tag.mergesByKey.values())].map(({ into }) => into);
    if (values.length === 0) continue;
    const { asOf } = counting;
    const nodes = values.map(
      (value): RuleNode => ({ type: "tag", tag: tag.key, in: [value], asOf }),
    );
    const counted = await countNodes(stores, catalog, nodes, counting);
    for (const [index, value] of values.entries()) {
      const counts = counted[index] ?? [];
      if (tag.derived || counts[0])
        computed.push({ tag: tag.id, key: valueKey(tag, value) ?? "", value, counts });
    }
  }
  return computed;
}

/**
 * `stored` has the columns of `selectValueCounts`, and is left out when every tag is derived.
 * The computed values take the place of those that were merged into them.
 */
export function withComputedValues(
  stored: Sql | undefined,
  tags: readonly CatalogTag[],
  computed: readonly ComputedValue[],
  groups: number,
): Sql {
  if (stored && computed.length === 0) return stored;
  const figures = ["total", ...Array.from({ length: groups }, (_, index) => `count${index}`)];
  const rows = array(
    `Tuple(UInt32, String, String${", UInt32".repeat(figures.length)})`,
    computed.map(({ tag, key, value, counts }) => tuple(tag, key, value, ...counts)),
  );
  const added = sql`
    SELECT entry.1 AS tag, CAST(0, '${raw(NUMBER_TYPE)}') AS number, entry.2 AS key, entry.3 AS label,
      ${join(figures.map((name, index) => raw(`entry.${index + 4} AS ${name}`)))}
    FROM (SELECT arrayJoin(${rows}) AS entry)`;
  if (!stored) return added;
  const merged = tags.flatMap(({ id, mergesByKey }) =>
    [...mergesByKey.keys()].map((key) => tuple(id, key)),
  );
  const alone =
    merged.length === 0 ? sql`1` : sql`(tag, key) NOT IN ${among("Tuple(UInt32, String)", merged)}`;
  return sql`
    SELECT toUInt32(tag) AS tag, number, key, label, ${raw(figures.join(", "))} FROM (${stored}) WHERE ${alone}
    UNION ALL ${added}`;
}
