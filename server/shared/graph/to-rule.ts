import { CorralError } from "../errors";
import type { Notice, NoticeCode } from "../notices";
import type { RuleContent, RuleNode } from "../rule";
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
  const child = (inner: RuleNode): RuleNode => expand(inner, seenIds);
  switch (copy.type) {
    case "and":
    case "or":
    case "atLeast":
      return { ...copy, children: copy.children.map(child) };
    case "except":
      return { ...copy, include: child(copy.include), exclude: child(copy.exclude) };
    case "not":
      return { ...copy, child: child(copy.child) };
    default:
      return copy;
  }
}

/** The problems that keep the result from having a rule. */
function blockingProblems({ problems, used }: GraphReading): Notice[] {
  return [...problems].filter(([id]) => used.has(id)).map(([, problem]) => problem);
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
  const [problem] = blockingProblems(reading);
  if (!problem) {
    throw new Error("A result without a rule must have a problem upstream");
  }
  throw new CorralError(problem.code as NoticeCode, problem.params, { node: problem.node });
}
