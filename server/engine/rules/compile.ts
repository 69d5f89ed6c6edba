import type { Buckets, CodeRange } from "#platform/warehouse/buckets";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { compileInLevels, isVeryLarge } from "./levels";
import { scanLeaves } from "./scan";
import { inDependencyOrder, type Operation, type SetNode } from "./sets";

const FUNCTIONS = {
  and: "bitmapAnd",
  or: "bitmapOr",
  xor: "bitmapXor",
  except: "bitmapAndnot",
} as const satisfies Record<Operation["type"], string>;

/** SQL for one bucket's bitmap, and the named sets of earlier stages that it reads. */
interface Expression {
  readonly text: string;
  readonly reads: readonly SetNode[];
}

/** A balanced tree keeps the statement shallow however many children there are. */
function foldBalanced(name: string, operands: readonly string[], suffix = ""): string {
  if (operands.length === 1) return operands[0] ?? "";
  const half = Math.ceil(operands.length / 2);
  const left = operands.slice(0, half);
  const right = operands.slice(half);
  return `${name}${suffix}(${foldBalanced(name, left)}, ${foldBalanced(name, right)})`;
}

/**
 * A chain of SELECTs over the scan. ClickHouse expands an alias wherever it is used, so a set that is
 * used twice is computed in a stage of its own and read from there by name.
 */
class Stages {
  private readonly order: readonly SetNode[];
  private readonly names = new Map<SetNode, string>();
  private readonly stageOf = new Map<SetNode, number>();
  private readonly lastRead = new Map<SetNode, number>();
  private readonly columns: string[][] = [[]];

  constructor(outputs: readonly SetNode[]) {
    this.order = inDependencyOrder(outputs);
    const uses = new Map(outputs.map((output) => [output, 1]));
    for (const node of this.order) {
      for (const child of node.type === "leaf" ? [] : node.children) {
        uses.set(child, (uses.get(child) ?? 0) + 1);
      }
    }
    for (const node of this.order) {
      if (node.type !== "leaf" && uses.get(node) === 1) continue;
      const name = `set${this.names.size + 1}`;
      this.stageOf.set(node, node.type === "leaf" ? 0 : this.place(this.walk(node), name));
      this.names.set(node, name);
    }
  }

  /** The depth-first walk. `suffix` picks the fused form of the outermost function. */
  walk(node: SetNode, suffix = ""): Expression {
    const name = this.names.get(node);
    if (name !== undefined || node.type === "leaf") {
      return { text: suffix ? `bitmap${suffix}(${name})` : `${name}`, reads: [node] };
    }
    const children = node.children.map((child) => this.walk(child));
    return {
      text: foldBalanced(
        FUNCTIONS[node.type],
        children.map(({ text }) => text),
        suffix,
      ),
      reads: children.flatMap(({ reads }) => reads),
    };
  }

  /** Makes the expression a column of the first stage that has what it reads, or of `earliest`. */
  place({ text, reads }: Expression, name: string, earliest = 1): number {
    const stage = reads.reduce(
      (first, node) => Math.max(first, (this.stageOf.get(node) ?? 0) + 1),
      earliest,
    );
    for (const node of reads)
      this.lastRead.set(node, Math.max(stage, this.lastRead.get(node) ?? 0));
    while (this.columns.length <= stage) this.columns.push([]);
    this.columns[stage]?.push(`${text} AS ${name}`);
    return stage;
  }

  /** Adds the last stage, and returns the WITH clause that defines them all and the last one's name. */
  finish(result: Expression, name: string, buckets: Buckets, codes: CodeRange): [Sql, Sql] {
    const last = this.place(result, name, this.columns.length);
    const leaves = this.order.filter((node) => node.type === "leaf");
    const scan = scanLeaves(leaves, (leaf) => raw(this.names.get(leaf) ?? ""), buckets, codes);
    const selects = this.columns.map((columns, stage) => {
      if (stage === 0) return scan;
      const carried = [...this.names]
        .filter(
          ([node]) =>
            (this.stageOf.get(node) ?? 0) < stage && stage < (this.lastRead.get(node) ?? 0),
        )
        .map(([, carriedName]) => carriedName);
      return raw(
        `  SELECT ${["bucket", ...carried].join(", ")},\n    ${columns.join(",\n    ")}\n  FROM stage${stage - 1}`,
      );
    });
    const definitions = selects.map((select, stage) => sql`stage${raw(stage)} AS (\n${select}\n)`);
    return [sql`WITH ${join(definitions, ",\n")}`, raw(`stage${last}`)];
  }
}

/** One row whose `counts` holds the size of each set, within `codes`. Zeros at its end may be left off. */
export function compileCounts(sets: readonly SetNode[], buckets: Buckets, codes: CodeRange): Sql {
  if (isVeryLarge(inDependencyOrder(sets))) {
    return sql`SELECT groupArrayInsertAt(size, part) AS counts FROM (
      SELECT part, sum(bitmapCardinality(members)) AS size FROM (${compileInLevels(sets, buckets, codes)}) GROUP BY part)`;
  }
  const stages = new Stages(sets);
  const counts = sets.map((set) => stages.walk(set, "Cardinality"));
  const list = {
    text: `[\n      ${counts.map(({ text }) => text).join(",\n      ")}\n    ]`,
    reads: counts.flatMap(({ reads }) => reads),
  };
  const [definitions, last] = stages.finish(list, "sizes", buckets, codes);
  return sql`${definitions}\nSELECT sumForEach(sizes) AS counts FROM ${last}`;
}

/** A row per bucket within `codes`, with the set's `members` there. */
export function compileMembers(set: SetNode, buckets: Buckets, codes: CodeRange): Sql {
  if (isVeryLarge(inDependencyOrder([set]))) {
    return sql`SELECT bucket, members FROM (${compileInLevels([set], buckets, codes)})`;
  }
  const stages = new Stages([set]);
  const [definitions, last] = stages.finish(stages.walk(set), "members", buckets, codes);
  return sql`${definitions}\nSELECT bucket, members FROM ${last}`;
}

/** A row per bucket within `codes`, with one column: a tuple of each set's members there. */
export function compileAllMembers(
  sets: readonly SetNode[],
  buckets: Buckets,
  codes: CodeRange,
): Sql {
  if (isVeryLarge(inDependencyOrder(sets))) {
    const columns = sets.map((_, part) => raw(`groupBitmapMergeStateIf(members, part = ${part})`));
    return sql`SELECT tuple(${join(columns)}) AS memberships
      FROM (${compileInLevels(sets, buckets, codes)}) GROUP BY bucket`;
  }
  const stages = new Stages(sets);
  const walked = sets.map((set) => stages.walk(set));
  const all = {
    text: `tuple(${walked.map(({ text }) => text).join(", ")})`,
    reads: walked.flatMap(({ reads }) => reads),
  };
  const [definitions, last] = stages.finish(all, "memberships", buckets, codes);
  return sql`${definitions}\nSELECT memberships FROM ${last}`;
}
