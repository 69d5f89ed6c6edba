// Grants keep user SQL from other tables, but the engine lets anyone call some functions that reach further:
// `file()` reads any path. So the engine's own parse of the text is checked before it runs.

import type { Shard, StatementOptions } from "#platform/warehouse/shard";
import { among, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";

/** Kinds of function that work on their arguments alone. One that a later engine adds stays out. */
const PURE_CATEGORIES = [
  "Aggregate Functions",
  "Arithmetic",
  "Arrays",
  "Bit",
  "Bitmap",
  "Comparison",
  "Conditional",
  "Dates and Times",
  "Distance",
  "Encoding",
  "Financial",
  "Geo",
  "Hash",
  "IP Address",
  "JSON",
  "Logical",
  "Map",
  "Mathematical",
  "Null",
  "Random Number",
  "Rounding",
  "String",
  "String Replacement",
  "String Search",
  "String Splitting",
  "Time Series",
  "Time Window",
  "Tuple",
  "Type Conversion",
  "URL",
  "UUID",
];
const ALSO_PURE = [
  "transform",
  "caseWithExpression",
  "toTypeName",
  "countDigits",
  "bar",
  "identity",
  "formatReadableQuantity",
  "formatReadableSize",
  "formatReadableTimeDelta",
];
/** Each reads a schema or a template, which may be a file. */
const NEVER = /^format(row|rownonewline)$/;

/** These databases need no grant, and would list the views that are made for other runs. */
const OPEN_TO_ALL = /^(system|information_schema)\./;

/** Kinds of node that are refused because their contents do not show in the parse. */
const OPAQUE_NODES: Record<string, string> = {
  ColumnsApplyTransformer: "APPLY",
  Set: "SETTINGS",
};

const barredByShard = new WeakMap<Shard, ReadonlySet<string>>();

async function barredFunctions(shard: Shard): Promise<ReadonlySet<string>> {
  const known = barredByShard.get(shard);
  if (known) return known;
  const rows = await shard.rows<{ name: string }>(sql`
    WITH pure AS (
      SELECT name FROM system.functions
      WHERE is_aggregate OR toString(categories) IN ${among("String", PURE_CATEGORIES)} OR name IN ${among("String", ALSO_PURE)})
    SELECT lower(name) AS name FROM system.functions AS own WHERE own.name NOT IN pure AND alias_to NOT IN pure`);
  const barred = new Set(rows.map(({ name }) => name));
  barredByShard.set(shard, barred);
  return barred;
}

/**
 * `home` lists the functions, and `restricted` parses the statement without running any of it. Returns that parse:
 * a line for each node, indented by its depth.
 */
export async function guardStatement(
  home: Shard,
  restricted: Shard,
  statement: Sql,
  options: StatementOptions,
): Promise<string[]> {
  const barred = await barredFunctions(home);
  const lines = await restricted.rows<{ explain: string }>(sql`EXPLAIN AST ${statement}`, options);
  const nodes = lines.map(({ explain }) => explain.trim().split(" "));
  if (nodes[0]?.[0] !== "SelectWithUnionQuery")
    throw new CorralError("sql.barred", { what: "FORMAT" });
  for (const [index, [kind = "", spelling = ""]] of nodes.entries()) {
    const name = spelling.toLowerCase();
    if (kind.endsWith("Identifier") && OPEN_TO_ALL.test(name))
      throw new CorralError("sql.barred", { what: spelling });
    const [kindBefore] = nodes[index - 1] ?? [];
    const [outerKind, outerName = ""] = nodes[index - 2] ?? [];
    // As in `arrayMap(negate, list)`, a function can be handed over by its name.
    const isHandedOver =
      kind === "Identifier" && outerKind === "Function" && /^(array|map)./i.test(outerName);
    const isTableFunction = kind === "Function" && kindBefore === "TableExpression";
    const isBarred = isTableFunction
      ? name !== "numbers"
      : (kind === "Function" || isHandedOver) && (barred.has(name) || NEVER.test(name));
    const what = isBarred
      ? `${spelling}()`
      : Object.hasOwn(OPAQUE_NODES, kind) && OPAQUE_NODES[kind];
    if (what) throw new CorralError("sql.barred", { what });
  }
  return lines.map(({ explain }) => explain);
}
