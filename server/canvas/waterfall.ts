import { estimateNodes } from "../estimates/estimate";
import type { Waterfall } from "../shared/canvas";
import { RESULT_ID } from "../shared/graph/drawing";
import { requireRule } from "../shared/graph/to-rule";
import type { RuleNode } from "../shared/rule";
import type { Stores } from "../stores";
import { checkGraph, type GraphQuery } from "./check-graph";

/** Step N repeats the N − 1 before it, so the work grows with the square of this. */
const MOST_STEPS = 30;

interface Filter {
  node: RuleNode;
  excluded: boolean;
}

/** Splits a rule into filters that, applied to everyone in turn, leave its members. */
function filtersOf(node: RuleNode, excluded: boolean): Filter[] {
  if (node.type === (excluded ? "or" : "and")) {
    return node.children.flatMap((child) => filtersOf(child, excluded));
  }
  if (node.type === "except" && !excluded) {
    return [...filtersOf(node.include, false), ...filtersOf(node.exclude, true)];
  }
  if (node.type === "not") {
    return filtersOf(node.child, !excluded);
  }
  return [{ node, excluded }];
}

function applied(filters: Filter[]): RuleNode {
  return {
    type: "and",
    children: filters.map(({ node, excluded }) => (excluded ? { type: "not", child: node } : node)),
  };
}

/** How many users are left after each condition of the result, in the order they were wired. */
export async function countWaterfall(
  stores: Stores,
  query: GraphQuery,
  signal?: AbortSignal,
): Promise<Waterfall> {
  const reading = checkGraph(await stores.catalog.read(), query);
  const filters = filtersOf(reading.rules.get(RESULT_ID)?.root ?? requireRule(reading).root, false);
  const groups = filters.slice(0, MOST_STEPS - 1).map((filter) => [filter]);
  if (filters.length >= MOST_STEPS) {
    groups.push(filters.slice(MOST_STEPS - 1));
  }

  const roots = groups.map((_, step) => applied(groups.slice(0, step + 1).flat()));
  const { counts, everyone } = await estimateNodes(stores, roots, signal);
  return {
    everyone,
    steps: groups.map((group, step) => ({
      nodeIds: group.flatMap(({ node }) => node.id ?? []),
      excluded: group.every(({ excluded }) => excluded),
      remaining: counts[step] as number,
    })),
  };
}
