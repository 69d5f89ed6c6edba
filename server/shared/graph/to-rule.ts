import { CorralError } from "../errors";
import type { NoticeCode } from "../notices";
import { mapChildren, type RuleContent, type RuleNode } from "../rule";
import { RESULT_ID } from "./drawing";
import type { GraphReading } from "./read-graph";

/** Writes out shared nodes. An `id` names one node, so it stays on the first copy alone. */
function expand(node: RuleNode, seenIds: Set<string>): RuleNode {
  const copy = { ...node };
  if (copy.id !== undefined && seenIds.has(copy.id)) {
    delete copy.id;
  }
  if (copy.id !== undefined) {
    seenIds.add(copy.id);
  }
  return mapChildren(copy, (child) => expand(child, seenIds));
}

export function findRule(reading: GraphReading): RuleContent | undefined {
  const result = reading.rules.get(RESULT_ID);
  return result && { version: 1, root: expand(result.root, new Set()) };
}

/** The result's RuleContent, or an error that names the first wrong node. */
export function requireRule(reading: GraphReading): RuleContent {
  const rule = findRule(reading);
  if (rule) {
    return rule;
  }
  const [, problem] = [...reading.problems].find(([id]) => reading.used.has(id)) ?? [];
  if (!problem) {
    throw new Error("A result without a rule must have a problem upstream");
  }
  throw new CorralError(problem.code as NoticeCode, problem.params, { node: problem.node });
}
