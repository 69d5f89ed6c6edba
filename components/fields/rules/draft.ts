// The form holds a rule as one list of conditions. Anything deeper is kept as it is, never flattened.

import { isCondition } from "@/server/shared/graph/drawing";
import { conditionFault } from "@/server/shared/graph/read-graph";
import type { Condition, RuleContent, RuleNode } from "@/server/shared/rule";

export type Editable = Exclude<Condition, { type: "sequence" }>;

export interface Clause {
  id: number;
  negated: boolean;
  /** Unset until a tag or audience is chosen. */
  condition: Editable | undefined;
}

export interface ValueDraft {
  id: number;
  value: string;
  joiner: "and" | "or";
  clauses: Clause[];
  /** A rule that the list cannot show. */
  kept?: RuleContent | undefined;
}

let lastId = 0;

export const blankClause = (): Clause => ({ id: ++lastId, negated: false, condition: undefined });

export function blankValue(): ValueDraft {
  return { id: ++lastId, value: "", joiner: "and", clauses: [blankClause()] };
}

function isEditable(node: RuleNode): node is Editable {
  return isCondition(node) && node.type !== "sequence";
}

export function toDraft({ value, rule }: { value: string; rule: RuleContent }): ValueDraft {
  const { root } = rule;
  const nodes = root.type === "and" || root.type === "or" ? root.children : [root];
  const clauses = nodes.flatMap((node) => {
    const condition = node.type === "not" ? node.child : node;
    return isEditable(condition)
      ? { ...blankClause(), negated: node !== condition, condition }
      : [];
  });
  if (clauses.length < nodes.length) return { ...blankValue(), value, kept: rule };
  return { ...blankValue(), value, joiner: root.type === "or" ? "or" : "and", clauses };
}

/** The draft as a rule, or undefined while any condition is unfinished. */
export function toRule({ kept, joiner, clauses }: ValueDraft): RuleContent | undefined {
  if (kept) return kept;
  const children = clauses.flatMap(({ negated, condition }): RuleNode[] => {
    if (!condition || conditionFault(condition)) return [];
    return [negated ? { type: "not", child: condition } : condition];
  });
  const [first] = children;
  if (!first || children.length < clauses.length) return undefined;
  return { version: 1, root: children.length === 1 ? first : { type: joiner, children } };
}
