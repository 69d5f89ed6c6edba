import { countRules } from "#engine/counts/count-rules";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { DataState, GraphCounts } from "#shared/canvas";
import { RESULT_ID } from "#shared/graph/drawing";
import type { GraphReading } from "#shared/graph/read-graph";
import { notice } from "#shared/notices";
import { RULE_LIMITS, type RuleNode } from "#shared/rule";
import { today } from "#shared/values";
import { checkGraph, type GraphQuery } from "./check-graph";

/**
 * The rules that no other rule contains, the result's first. Counting them counts every node.
 * Each is within the limits, but many may share one large input, so together they have a budget.
 */
function chooseRoots({ rules, liveEdges, problems }: GraphReading): RuleNode[] {
  const contained = new Set(
    liveEdges.filter(({ target }) => rules.has(target)).map(({ source }) => source),
  );
  const outermost = [...rules]
    .filter(([id]) => !contained.has(id))
    .sort(([first], [second]) => Number(second === RESULT_ID) - Number(first === RESULT_ID));

  const roots: RuleNode[] = [];
  const budget = { nodes: 2 * RULE_LIMITS.nodes, values: 2 * RULE_LIMITS.values };
  for (const [id, { root, size }] of outermost) {
    if (size.nodes > budget.nodes || size.values > budget.values) {
      problems.set(id, notice("graph.notCounted", {}, id));
      continue;
    }
    budget.nodes -= size.nodes;
    budget.values -= size.values;
    roots.push(root);
  }
  return roots;
}

export function stateOf({ workspace }: Catalog): DataState {
  return { revision: workspace.revision, day: today(new Date(), workspace.timeZone) };
}

/** The exact count of every node that has a rule, wired to the result or not, in one statement. */
export async function countGraph(
  stores: Stores,
  query: GraphQuery,
  signal?: AbortSignal,
): Promise<GraphCounts> {
  const catalog = await stores.catalog.read();
  const state = stateOf(catalog);
  const reading = checkGraph(catalog, query);
  const roots = chooseRoots(reading);
  const { nodes, everyone, warnings } = await countRules(
    stores,
    roots.length > 0 ? roots : [{ type: "all" }],
    signal,
  );

  const counts: GraphCounts["counts"] = {};
  for (const [id, { root }] of reading.rules) {
    // A node that passes its input on, as the result does, has that input's rule and count.
    const count = nodes[root.id ?? id];
    if (count !== undefined) {
      counts[id] = count;
    }
  }
  return { counts, problems: Object.fromEntries(reading.problems), warnings, everyone, state };
}
