import { countRules } from "#engine/counts/count-rules";
import type { Stores } from "#kernel/stores";
import type { Waterfall } from "#shared/canvas";
import { RESULT_ID } from "#shared/graph/drawing";
import { requireRule } from "#shared/graph/to-rule";
import type { RuleNode } from "#shared/rule";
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

async function countSteps(
  stores: Stores,
  groups: Filter[][],
  signal: AbortSignal | undefined,
): Promise<Waterfall> {
  const roots = groups.map((_, step) => applied(groups.slice(0, step + 1).flat()));
  const { counts, everyone } = await countRules(stores, roots, signal);
  return {
    everyone,
    steps: groups.map((group, step) => ({
      nodeIds: group.flatMap(({ node }) => node.id ?? []),
      excluded: group.every(({ excluded }) => excluded),
      remaining: counts[step] as number,
    })),
  };
}

/** The place of the filter that leaves nobody, given that the first `from` leave someone and all leave nobody. */
async function findEmptying(
  stores: Stores,
  filters: Filter[],
  from: number,
  signal: AbortSignal | undefined,
): Promise<number> {
  let low = from;
  let high = filters.length - 1;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const { counts } = await countRules(stores, [applied(filters.slice(0, middle + 1))], signal);
    if (counts[0] === 0) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** How many users are left after each condition of the result, in the order they were wired. */
export async function countWaterfall(
  stores: Stores,
  query: GraphQuery,
  signal?: AbortSignal,
): Promise<Waterfall> {
  const reading = checkGraph(await stores.catalog.read(), query);
  const filters = filtersOf(reading.rules.get(RESULT_ID)?.root ?? requireRule(reading).root, false);
  const singles = filters.slice(0, MOST_STEPS - 1).map((filter) => [filter]);
  const rest = filters.slice(singles.length);
  const waterfall = await countSteps(
    stores,
    rest.length > 0 ? [...singles, rest] : singles,
    signal,
  );
  const firstEmpty = waterfall.steps.findIndex(({ remaining }) => remaining === 0);
  if (rest.length < 2 || firstEmpty !== singles.length) return waterfall;

  // However far down it is, the condition that empties the result gets a step of its own.
  const place = (await findEmptying(stores, filters, singles.length, signal)) - singles.length;
  const parts = [rest.slice(0, place), rest.slice(place, place + 1), rest.slice(place + 1)];
  return countSteps(stores, [...singles, ...parts.filter((part) => part.length > 0)], signal);
}
