import type { Stores } from "#kernel/stores";
import { takeTurns } from "#platform/runtime/turns";
import type { RuleCount } from "#shared/counts";
import type { RuleContent, RuleNode } from "#shared/rule";
import { nodesById } from "../rules/ids";
import { countSets } from "./count";
import { whileWaiting } from "./options";
import { planRules } from "./plan";

export interface RuleCounts extends Omit<RuleCount, "count"> {
  /** One for each root. */
  readonly counts: number[];
}

/** Counts several rules, and each of their nodes that has an `id`, against one state of the data. */
export async function countRules(
  stores: Stores,
  roots: readonly RuleNode[],
  signal?: AbortSignal,
): Promise<RuleCounts> {
  const options = whileWaiting(signal);
  const catalog = await stores.catalog.read();
  const named = [...nodesById(roots)];
  if (named.length > 0) stores.memory.editedAt = Date.now();
  const plan = await planRules(stores, catalog, roots, options);

  const turns = takeTurns();
  const sets = [...roots, ...named.map(([, node]) => node)].map(plan.toSet);
  if (turns.isOver()) await turns.next();
  const counts = await countSets(
    stores,
    catalog,
    plan.sets.everyone,
    sets,
    signal,
    named.length > 0 ? "edits" : "none",
  );
  return {
    counts: counts.slice(0, roots.length),
    nodes: Object.fromEntries(named.map(([id], index) => [id, counts[roots.length + index] ?? 0])),
    everyone: catalog.workspace.everyone.users,
    warnings: plan.warnings,
  };
}

export async function countRule(
  stores: Stores,
  rule: RuleContent,
  signal?: AbortSignal,
): Promise<RuleCount> {
  const { counts, ...rest } = await countRules(stores, [rule.root], signal);
  return { count: counts[0] ?? 0, ...rest };
}
