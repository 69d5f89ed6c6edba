import { TupleParam } from "@clickhouse/client";
import type { Stores } from "#kernel/stores";
import { renderInTurns } from "#platform/warehouse/sql";
import type { Explanation } from "#shared/counts";
import type { RuleContent } from "#shared/rule";
import { compileCounts } from "../rules/compile";
import { nodesById } from "../rules/ids";
import { planRules } from "./plan";

function toJson(value: unknown): unknown {
  if (value instanceof TupleParam) return value.values;
  return Array.isArray(value) ? value.map(toJson) : value;
}

/** The statement that counts everyone, the rule, and then each node that has an `id`. */
export async function explainRule(stores: Stores, rule: RuleContent): Promise<Explanation> {
  const catalog = await stores.catalog.read();
  const plan = await planRules(stores, catalog, [rule.root]);
  const nodes = [rule.root, ...nodesById([rule.root]).values()];
  const sets = [...new Set([plan.sets.everyone, ...nodes.map(plan.toSet)])];

  const { buckets } = stores.warehouse;
  const codes = { from: 0, to: Math.ceil(catalog.workspace.codeEnd / buckets.size) * buckets.size };
  const { text, parameters } = await renderInTurns(compileCounts(sets, buckets, codes));
  return {
    sql: text,
    parameters: Object.fromEntries(
      Object.entries(parameters).map(([name, value]) => [name, toJson(value)]),
    ),
  };
}
