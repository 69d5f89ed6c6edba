import { z } from "zod";
import { MOST_DAYS, relativeDaySchema } from "./relative-days";
import { isBlankTest, textTestShape, textTestsOf } from "./text-tests";

export const RULE_LIMITS = { nodes: 10_000, depth: 100, values: 200_000, searches: 200 } as const;

const MOST_DOMAINS = 10_000;

export const EVENT_RULE_LIMITS = { conditions: 200, steps: 20, tests: 20 } as const;

const valueSchema = z.union([z.string().max(4096), z.number(), z.boolean()]);
/** The schema would describe every bad value of a list, which for a long one takes seconds. */
function upToFirstBad(values: RuleValue[]): RuleValue[] {
  const bad = Array.isArray(values)
    ? values.findIndex((value) => !valueSchema.safeParse(value).success)
    : -1;
  return bad < 0 ? values : values.slice(0, bad + 1);
}
const valuesSchema = z.preprocess(upToFirstBad, z.array(valueSchema).max(RULE_LIMITS.values));
const boundSchema = z.union([z.number(), z.string().max(100), relativeDaySchema]);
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
const tagKeySchema = z.string().min(1).max(200);
const dimensionsSchema = z.record(z.string(), z.string()).optional();
const onTag = { ...identity, tag: tagKeySchema, dimensions: dimensionsSchema };
export const asOfSchema = z.union([z.iso.date(), relativeDaySchema]);
const onTagAsOf = {
  ...onTag,
  asOf: asOfSchema.optional().describe("Asks for the values at the end of that day"),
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
  in: valuesSchema.optional(),
  notIn: valuesSchema.optional(),
  ...textTestShape,
  has: z.boolean().optional(),
  caseSensitive: z.boolean().optional().describe("Whether the test tells `ABC` from `abc`"),
  ...bounds,
});
export const whereSchema = z.array(propertyTestSchema).max(EVENT_RULE_LIMITS.tests);
export const stepSchema = z.strictObject({ event: eventNameSchema, where: whereSchema.optional() });

/** The nodes with no children. */
const conditionSchemas = [
  z.strictObject({ type: z.literal("all"), ...identity }),
  z.strictObject({
    type: z.literal("tag"),
    ...onTagAsOf,
    in: z.preprocess(upToFirstBad, z.array(valueSchema)),
  }),
  z.strictObject({ type: z.literal("range"), ...onTagAsOf, ...bounds }),
  z.strictObject({ type: z.literal("has"), ...onTagAsOf }),
  z.strictObject({ type: z.literal("text"), ...onTagAsOf, ...textTestShape }),
  z.strictObject({
    type: z.literal("anniversary"),
    ...onTag,
    withinDays: z.int().min(0).max(MOST_DAYS),
  }),
  z.strictObject({
    type: z.literal("identifier"),
    ...identity,
    idType: z.string().min(1).max(200),
    domain: z.array(z.string().max(300)).max(MOST_DOMAINS).optional(),
    country: z.array(z.string().max(100)).max(300).optional(),
  }),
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
        z.strictObject({ average: eventNameSchema }),
        z.strictObject({ min: eventNameSchema }),
        z.strictObject({ max: eventNameSchema }),
      ])
      .optional(),
    occurrence: z.enum(["first", "last"]).optional(),
    ...period,
    ...bounds,
  }),
  z.strictObject({
    type: z.literal("sequence"),
    ...identity,
    steps: z.array(stepSchema),
    within: durationSchema,
    unless: stepSchema.optional(),
    ...period,
  }),
] as const;

const size = { count: z.int().min(1).optional(), percent: z.number().gt(0).max(100).optional() };

/** The operators whose answer for one user depends on the others, without their child. */
const topSchema = z.strictObject({
  type: z.literal("top"),
  ...identity,
  by: tagKeySchema,
  dimensions: dimensionsSchema,
  ...size,
  order: z.enum(["desc", "asc"]).optional(),
  per: tagKeySchema.optional(),
});
const drawSchema = z.strictObject({
  type: z.literal("draw"),
  ...identity,
  ...size,
  seed: z.string().max(200).optional().describe("Another seed gives another draw"),
});
const sharingSchema = z.strictObject({
  type: z.literal("sharing"),
  ...identity,
  tag: tagKeySchema,
});

/** A RuleContent node without its children, as a drawing or an explanation has it. */
export const childlessSchemas = [
  ...conditionSchemas,
  z.strictObject({ type: z.enum(["and", "or", "except", "not"]), ...identity }),
  z.strictObject({ type: z.literal("atLeast"), ...identity, count: z.int().min(1) }),
  // An operator is drawn before its tag is chosen.
  topSchema.partial({ by: true }),
  drawSchema,
  sharingSchema.partial({ tag: true }),
] as const;

export type RuleValue = z.infer<typeof valueSchema>;
export type Bound = z.infer<typeof boundSchema>;
export type AsOf = z.infer<typeof asOfSchema>;
export type Bounds = { [Operator in keyof typeof bounds]?: Bound | undefined };
export type PropertyTest = z.infer<typeof propertyTestSchema>;
export type LookupColumn = z.infer<typeof lookupColumnSchema>;
export type Step = z.infer<typeof stepSchema>;
export type Condition = z.infer<(typeof conditionSchemas)[number]>;
export type ConditionOf<Type extends Condition["type"]> = Extract<Condition, { type: Type }>;
export type Measure = NonNullable<ConditionOf<"event">["measure"]>;
export type TagConditionNode = Extract<Condition, { tag: string }>;
type Operator =
  | (z.infer<typeof topSchema> & { of: RuleNode })
  | (z.infer<typeof drawSchema> & { of: RuleNode })
  | (z.infer<typeof sharingSchema> & { with: RuleNode })
  | { type: "and"; id?: string; children: RuleNode[] }
  | { type: "or"; id?: string; children: RuleNode[] }
  | { type: "atLeast"; id?: string; count: number; children: RuleNode[] }
  | { type: "except"; id?: string; include: RuleNode; exclude: RuleNode }
  | { type: "not"; id?: string; child: RuleNode };
export type RuleNode = Condition | Operator;
export type NodeOf<Type extends RuleNode["type"]> = Extract<RuleNode, { type: Type }>;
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
    topSchema.extend({ of: childSchema }),
    drawSchema.extend({ of: childSchema }),
    sharingSchema.extend({ with: childSchema }),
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
    case "top":
    case "draw":
      return [node.of];
    case "sharing":
      return [node.with];
    default:
      return [];
  }
}

export function takesAsOf(node: {
  type: string;
}): node is ConditionOf<"tag" | "range" | "has" | "text"> {
  return ["tag", "range", "has", "text"].includes(node.type);
}

export function asOfOf(node: { type: string }): AsOf | undefined {
  return takesAsOf(node) ? node.asOf : undefined;
}

export function hasBounds({ gt, gte, lt, lte }: Bounds): boolean {
  return (gt ?? gte ?? lt ?? lte) !== undefined;
}

/** Whether the test, or a part of it, has yet to be filled in. */
export function isEmptyTest(test: PropertyTest): boolean {
  const texts = textTestsOf(test);
  if (test.in?.length === 0 || test.notIn?.length === 0 || texts.some(isBlankTest)) return true;
  return (test.in ?? test.notIn ?? test.has ?? texts[0]) === undefined && !hasBounds(test);
}

/** The events that a node names itself. */
export function stepsOf(node: RuleNode): readonly Step[] {
  if (node.type === "sequence") return node.unless ? [...node.steps, node.unless] : node.steps;
  return node.type === "event" ? [node] : [];
}

/** The fields in which a node names a tag. */
export const TAG_FIELDS = ["tag", "by", "per"] as const;

/** The keys of the tags that a node names itself, in a rule or in a drawing. */
export function tagsOf(node: object): string[] {
  return TAG_FIELDS.map((field) => Reflect.get(node, field)).filter(
    (key) => typeof key === "string",
  );
}

export type MeasureKind = "count" | "sum" | "distinct" | "average" | "min" | "max";

/** Whether a user without such events has 0 of it, and not no value. */
export function isZeroWithoutEvents(kind: MeasureKind): boolean {
  return kind === "count" || kind === "sum" || kind === "distinct";
}

/** A count has no property. */
export function readMeasure(measure: Measure = "count"): [kind: MeasureKind, property?: string] {
  return measure === "count" ? [measure] : (Object.entries(measure)[0] as [MeasureKind, string]);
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
    case "top":
    case "draw":
      return { ...node, of: map(node.of) };
    case "sharing":
      return { ...node, with: map(node.with) };
    default:
      return node;
  }
}
