import { z } from "zod";
import { CorralError } from "#shared/errors";
import { RULE_LIMITS, type RuleContent, ruleContentSchema } from "#shared/rule";

const CHILD_FIELDS = ["root", "include", "exclude", "child", "children", "of", "with"];

function isRecord(value: unknown): value is Record<PropertyKey, unknown> {
  return typeof value === "object" && value !== null;
}

/** Runs before the schema, whose recursion a deep enough input would overflow. */
function checkLimits(rule: unknown): void {
  const pending = [{ node: rule, depth: 0 }];
  let values = 0;
  for (const { node, depth } of pending) {
    if (!isRecord(node)) continue;
    if (depth > RULE_LIMITS.depth)
      throw new CorralError("rule.tooDeep", { limit: RULE_LIMITS.depth });
    values += Array.isArray(node.in) ? node.in.length : 0;
    if (values > RULE_LIMITS.values) {
      throw new CorralError("rule.tooManyValues", { limit: RULE_LIMITS.values });
    }
    for (const child of CHILD_FIELDS.flatMap((field) => node[field] ?? [])) {
      if (pending.push({ node: child, depth: depth + 1 }) > RULE_LIMITS.nodes + 1) {
        throw new CorralError("rule.tooManyNodes", { limit: RULE_LIMITS.nodes });
      }
    }
  }
}

/** Follows the issue's path to the innermost node, which is named by its `id` if it has one. */
function describeIssue(rule: unknown, issue: z.core.$ZodIssue): CorralError {
  let current = rule;
  let node = "rule";
  let nodeDepth = 0;
  for (const [index, step] of issue.path.entries()) {
    current = isRecord(current) ? current[step] : undefined;
    const field = typeof step === "number" ? issue.path[index - 1] : step;
    if (isRecord(current) && !Array.isArray(current) && CHILD_FIELDS.includes(String(field))) {
      nodeDepth = index + 1;
      node =
        typeof current.id === "string"
          ? current.id
          : z.core.toDotPath(issue.path.slice(0, nodeDepth));
    }
  }
  const field = z.core.toDotPath(issue.path.slice(nodeDepth));
  if (issue.code === "unrecognized_keys") {
    const fields = issue.keys.map((key) => (field ? `${field}.${key}` : key)).join(", ");
    return new CorralError("rule.unknownField", { node, field: fields }, { node });
  }
  if (field === "type" && typeof current === "string") {
    return new CorralError("rule.unknownType", { node, type: current }, { node });
  }
  if (field && current === undefined) {
    return new CorralError("rule.missingField", { node, field }, { node });
  }
  const reason = field ? `${field}: ${issue.message}` : issue.message;
  return new CorralError("rule.malformed", { node, reason }, { node });
}

export function parseRule(input: unknown): RuleContent {
  checkLimits(input);
  const { data, error } = ruleContentSchema.safeParse(input);
  if (data) return data;
  // A misspelt field is also a missing one; the spelling is the better clue.
  const issue = error.issues.find(({ code }) => code === "unrecognized_keys") ?? error.issues[0];
  throw issue ? describeIssue(input, issue) : error;
}

/** The OpenAPI document gets `ruleContentSchema` from the answers that hold a rule, so the input need not pass it twice. */
export const ruleInputSchema = z
  .custom<RuleContent>()
  .transform(parseRule)
  .meta({ $ref: "#/$defs/RuleContent" });
