// SQL for very large rules. ClickHouse takes minutes to analyse ten thousand expressions, and cannot be stopped
// while it does. Here sets are rows and the rule is bound as data, so the statement grows only with the rule's
// depth. That copies a set for each use, so smaller rules do not go this way.
import { inTurns, type Steps } from "#platform/runtime/turns";
import type { Buckets, CodeRange } from "#platform/warehouse/buckets";
import { array, deferred, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { scanParts } from "./scan";
import { inDependencyOrder, type Operation, type SetNode } from "./sets";

const MOST_SETS_AS_EXPRESSIONS = 3000;

/** `order` is every set of a statement. */
export function isVeryLarge(order: readonly SetNode[]): boolean {
  return order.length > MOST_SETS_AS_EXPRESSIONS;
}

/** A numbered set. Its rows first exist at `level`, and have been carried on to the level `reached`. */
interface Step {
  readonly number: number;
  readonly level: number;
  reached: number;
}

interface Edge {
  readonly source: number;
  readonly target: number;
  readonly isRemoved: boolean;
}

/** Each step is the union of some sets without the union of others, so a missing row is an empty set. */
class Levels {
  readonly edges: Edge[][] = [];
  private steps = 0;

  /** The first level is made of the scan's parts. */
  leaf(parts: readonly number[]): Step {
    return this.add(0, parts, []);
  }

  difference(kept: readonly Step[], removed: readonly Step[]): Step {
    const level = [...kept, ...removed].reduce((last, step) => Math.max(last, step.level), 0) + 1;
    const handDown = (step: Step): number => this.handDown(step, level - 1);
    return this.add(level, kept.map(handDown), removed.map(handDown));
  }

  /** Keeps the step's rows until `level`, and returns its number. */
  handDown(step: Step, level: number): number {
    while (step.reached < level) this.link(++step.reached, step.number, step.number, false);
    return step.number;
  }

  private add(level: number, kept: readonly number[], removed: readonly number[]): Step {
    const number = this.steps++;
    for (const source of kept) this.link(level, source, number, false);
    for (const source of removed) this.link(level, source, number, true);
    return { number, level, reached: level };
  }

  private link(level: number, source: number, target: number, isRemoved: boolean): void {
    this.edges[level] ??= [];
    this.edges[level].push({ source, target, isRemoved });
  }
}

function combine(levels: Levels, node: Operation, stepOf: (node: SetNode) => Step): Step {
  const { children } = node;
  const ordered =
    node.type === "and" ? children.toSorted((left, right) => left.users - right.users) : children;
  const [first, ...others] = ordered.map(stepOf) as [Step, ...Step[]];
  const onlyInFirst = (): Step[] => others.map((other) => levels.difference([first], [other]));
  switch (node.type) {
    case "and":
      return levels.difference([first], onlyInFirst());
    case "xor":
      return levels.difference([...onlyInFirst(), levels.difference(others, [first])], []);
    case "except":
      return levels.difference([first], others);
    case "or":
      return levels.difference([first, ...others], []);
  }
}

function* selectLevel(below: Sql, edges: readonly Edge[]): Steps<Sql> {
  const columns: Sql[] = [];
  for (const name of ["source", "target", "isRemoved"] as const) {
    yield;
    const numbers = edges.map((edge) => Number(edge[name]));
    columns.push(sql`${array("UInt32", numbers)} AS ${raw(name)}`);
  }
  return sql`  SELECT bucket, target AS part, bitmapAndnot(kept, removed) AS members FROM (
    SELECT bucket, target, groupBitmapMergeStateIf(members, isRemoved = 0) AS kept,
      groupBitmapMergeStateIf(members, isRemoved = 1) AS removed
    FROM ${below} AS sets
    INNER JOIN (SELECT source, target, isRemoved FROM system.one ARRAY JOIN ${join(columns)}) AS edges
      ON sets.part = edges.source
    GROUP BY bucket, target
  )`;
}

function* selectLevels(
  outputs: readonly SetNode[],
  buckets: Buckets,
  codes: CodeRange,
): Steps<Sql> {
  const order = inDependencyOrder(outputs);
  const leaves = order.filter((node) => node.type === "leaf");
  const { rows, partsOfLeaf } = yield* scanParts(leaves, buckets, codes);
  const levels = new Levels();
  const steps = new Map<SetNode, Step>();
  for (const [index, leaf] of leaves.entries()) {
    yield;
    steps.set(leaf, levels.leaf(partsOfLeaf[index] ?? []));
  }
  const stepOf = (node: SetNode): Step => steps.get(node) as Step;
  for (const node of order) {
    yield;
    if (node.type !== "leaf") steps.set(node, combine(levels, node, stepOf));
  }

  const last = levels.edges.length - 1;
  const toOutputs = outputs.map((output, target) => ({
    source: levels.handDown(stepOf(output), last),
    target,
    isRemoved: false,
  }));
  const definitions: Sql[] = [];
  for (const [level, edges] of levels.edges.entries()) {
    const select = yield* selectLevel(raw(`level${level}`), edges);
    definitions.push(sql`level${raw(level + 1)} AS (\n${select}\n)`);
  }
  const result = yield* selectLevel(raw(`level${last + 1}`), toOutputs);
  return sql`WITH level0 AS (\n${rows}\n),\n${join(definitions, ",\n")}\n${result}`;
}

/** Rows of `bucket`, `part` and `members`, where `part` is the position of one of the outputs. */
export function compileInLevels(
  outputs: readonly SetNode[],
  buckets: Buckets,
  codes: CodeRange,
): Sql {
  return deferred(() => inTurns(selectLevels(outputs, buckets, codes)));
}
