import { z } from "zod";

export const RULE_LIMITS = { nodes: 10_000, depth: 100, values: 200_000 } as const;

export const EVENT_RULE_LIMITS = { conditions: 200, steps: 20, tests: 20 } as const;

const valueSchema = z.union([z.string().max(4096), z.number(), z.boolean()]);
/** The schema would describe every bad value of a list, which for a long one takes seconds. */
function upToFirstBad(values: RuleValue[]): RuleValue[] {
  const bad = Array.isArray(values)
    ? values.findIndex((value) => !valueSchema.safeParse(value).success)
    : -1;
  return bad < 0 ? values : values.slice(0, bad + 1);
}
export const daysAgoSchema = z.strictObject({ daysAgo: z.int().min(-36_500).max(36_500) });
const boundSchema = z.union([z.number(), z.string().max(100), daysAgoSchema]);
export const durationSchema = z
  .string()
  .regex(/^[1-9]\d*[smhd]$/, "Write a duration as 30m, 12h or 7d");
const eventNameSchema = z.string().min(1).max(200);

const identity = { id: z.string().min(1).max(200).optional() };
const bounds = {
  gt: boundSchema.optional(),
  gte: boundSchema.optional(),
  lt: boundSchema.optional(),
  lte: boundSchema.optional(),
};
const onTag = {
  ...identity,
  tag: z.string().min(1).max(200),
  dimensions: z.record(z.string(), z.string()).optional(),
};
const period = { from: boundSchema.optional(), to: boundSchema.optional() };
export const lookupColumnSchema = z.strictObject({
  table: z.string().min(1).max(200),
  column: z.string().min(1).max(1000),
});
const propertyTestSchema = z.strictObject({
  property: eventNameSchema,
  lookup: lookupColumnSchema
    .optional()
    .describe("Tests this column of the row whose key the property is, and not the property"),
  in: z.preprocess(upToFirstBad, z.array(valueSchema).max(RULE_LIMITS.values)).optional(),
  caseSensitive: z.boolean().optional().describe("Whether `in` tells `ABC` from `abc`"),
  ...bounds,
});
export const whereSchema = z.array(propertyTestSchema).max(EVENT_RULE_LIMITS.tests);
export const stepSchema = z.strictObject({ event: eventNameSchema, where: whereSchema.optional() });

/** The nodes with no children. */
export const conditionSchemas = [
  z.strictObject({ type: z.literal("all"), ...identity }),
  z.strictObject({
    type: z.literal("tag"),
    ...onTag,
    in: z.preprocess(upToFirstBad, z.array(valueSchema)),
  }),
  z.strictObject({ type: z.literal("range"), ...onTag, ...bounds }),
  z.strictObject({ type: z.literal("has"), ...onTag }),
  z.strictObject({
    type: z.literal("audience"),
    ...identity,
    audience: z.string().min(1).max(200),
  }),
  z.strictObject({
    type: z.literal("event"),
    ...identity,
    ...stepSchema.shape,
    measure: z
      .union([
        z.literal("count"),
        z.strictObject({ sum: eventNameSchema }),
        z.strictObject({ distinct: eventNameSchema }),
      ])
      .optional(),
    ...period,
    ...bounds,
  }),
  z.strictObject({
    type: z.literal("sequence"),
    ...identity,
    steps: z.array(stepSchema),
    within: durationSchema,
    ...period,
  }),
] as const;

export type RuleValue = z.infer<typeof valueSchema>;
export type Bound = z.infer<typeof boundSchema>;
export type Bounds = { [Operator in keyof typeof bounds]?: Bound | undefined };
export type PropertyTest = z.infer<typeof propertyTestSchema>;
export type LookupColumn = z.infer<typeof lookupColumnSchema>;
export type Step = z.infer<typeof stepSchema>;
export type Condition = z.infer<(typeof conditionSchemas)[number]>;
export type ConditionOf<Type extends Condition["type"]> = Extract<Condition, { type: Type }>;
type Operator =
  | { type: "and"; id?: string; children: RuleNode[] }
  | { type: "or"; id?: string; children: RuleNode[] }
  | { type: "atLeast"; id?: string; count: number; children: RuleNode[] }
  | { type: "except"; id?: string; include: RuleNode; exclude: RuleNode }
  | { type: "not"; id?: string; child: RuleNode };
export type RuleNode = Condition | Operator;
export interface RuleContent {
  version: 1;
  root: RuleNode;
}

const childSchema: z.ZodType<RuleNode, RuleNode> = z.lazy(() => ruleNodeSchema);

const ruleNodeSchema: z.ZodType<RuleNode, RuleNode> = z
  .discriminatedUnion("type", [
    ...conditionSchemas,
    z.strictObject({ type: z.literal("and"), ...identity, children: z.array(childSchema) }),
    z.strictObject({ type: z.literal("or"), ...identity, children: z.array(childSchema) }),
    z.strictObject({
      type: z.literal("atLeast"),
      ...identity,
      count: z.int().min(1),
      children: z.array(childSchema),
    }),
    z.strictObject({
      type: z.literal("except"),
      ...identity,
      include: childSchema,
      exclude: childSchema,
    }),
    z.strictObject({ type: z.literal("not"), ...identity, child: childSchema }),
  ])
  .meta({ id: "RuleNode" });

/** The shape alone. Input from outside goes through `parseRule`, which checks limits first and names the node. */
export const ruleContentSchema = z
  .strictObject({ version: z.literal(1), root: ruleNodeSchema })
  .meta({ id: "RuleContent" });

export function childrenOf(node: RuleNode): readonly RuleNode[] {
  switch (node.type) {
    case "and":
    case "or":
    case "atLeast":
      return node.children;
    case "except":
      return [node.include, node.exclude];
    case "not":
      return [node.child];
    default:
      return [];
  }
}

export function hasBounds({ gt, gte, lt, lte }: Bounds): boolean {
  return (gt ?? gte ?? lt ?? lte) !== undefined;
}

/** The events that a node names itself. */
export function stepsOf(node: RuleNode): readonly Step[] {
  if (node.type === "sequence") return node.steps;
  return node.type === "event" ? [node] : [];
}

/** Every node of the tree, parents first. */
export function nodesOf(root: RuleNode): RuleNode[] {
  const nodes = [root];
  for (const node of nodes) {
    nodes.push(...childrenOf(node));
  }
  return nodes;
}

/** A copy of an operator with each child replaced. A condition has none, and stays as it is. */
export function mapChildren(node: RuleNode, map: (child: RuleNode) => RuleNode): RuleNode {
  switch (node.type) {
    case "and":
    case "or":
    case "atLeast":
      return { ...node, children: node.children.map(map) };
    case "except":
      return { ...node, include: map(node.include), exclude: map(node.exclude) };
    case "not":
      return { ...node, child: map(node.child) };
    default:
      return node;
  }
}

/** A copy of the tree with each condition replaced. */
export function mapConditions(
  node: RuleNode,
  replace: (condition: Condition) => RuleNode,
): RuleNode {
  const mapped = mapChildren(node, (child) => mapConditions(child, replace));
  const isCondition = mapped === node;
  return isCondition ? replace(node as Condition) : mapped;
}
