// A formula is parsed by the engine. This reads the tree that the engine prints, and refuses all but plain calls.

import { approve, userSql } from "#engine/user-sql/restricted";
import { sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { CorralError, isCorralError } from "#shared/errors";
import { FORMULA_LIMITS } from "#shared/formulas";

export type Term =
  | { readonly type: "name"; readonly name: string }
  | { readonly type: "text"; readonly text: string }
  /** A number, `true`, `false` or `NULL`, as SQL. */
  | { readonly type: "constant"; readonly text: string }
  | Call;

export interface Call {
  readonly type: "call";
  readonly name: string;
  readonly operands: readonly Term[];
}

interface Line {
  readonly text: string;
  readonly children: Line[];
}

const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", 0: "\0" };
const LITERAL_TOKEN = /'(?:\\.|[^'\\])*'|Tuple_\(|Array_\[|[)\]]|[^\s,)\]]+/gs;
const QUOTED_OR_COMMENT = /(['"`])(?:\\.|(?!\1)[^\\])*\1|--[^\n]*|\/\*.*?\*\//gs;
const TEXT_AS_NUMBER = /(?<![\w.]|\de[+-])(?:\d{4}([-/])\d\d?\1\d\d?|0\d+)(?![\w.])/;
const ALIAS = / \(alias (.*)\)$/s;

function toTree(lines: readonly string[]): Line | undefined {
  const path: Line[] = [];
  for (const indented of lines) {
    const depth = indented.length - indented.trimStart().length;
    const line = { text: indented.slice(depth).replace(/ \(children \d+\)$/, ""), children: [] };
    path[depth - 1]?.children.push(line);
    path[depth] = line;
  }
  return path[0];
}

function readScalar(token: string): Term {
  if (token.startsWith("'")) {
    const text = token.slice(1, -1).replace(/\\(.)/gs, (_, mark: string) => ESCAPES[mark] ?? mark);
    return { type: "text", text };
  }
  if (token === "NULL") return { type: "constant", text: token };
  const [, type, number = ""] = /^(Bool|U?Int|Float)\d*_(-?[\d.]+(?:e-?\d+)?)$/.exec(token) ?? [];
  if (!type) throw new CorralError("formula.notAllowed", { what: token.replace(/^\w+_/, "") });
  if (type === "Bool") return { type: "constant", text: String(number === "1") };
  const isWholeFloat = type === "Float" && /^-?\d+$/.test(number);
  return { type: "constant", text: isWholeFloat ? `${number}.0` : number };
}

/** A list of constants is printed as one literal. It becomes a call, as any other list is. */
function readLiteral(text: string): Term {
  const open: Term[][] = [[]];
  for (const [token] of text.matchAll(LITERAL_TOKEN)) {
    if (token === "Tuple_(" || token === "Array_[") {
      const operands: Term[] = [];
      open.at(-1)?.push({ type: "call", name: token === "Tuple_(" ? "tuple" : "array", operands });
      open.push(operands);
    } else if (token === ")" || token === "]") open.pop();
    else open.at(-1)?.push(readScalar(token));
  }
  return open[0]?.[0] ?? readScalar(text);
}

function readTerm({ text, children }: Line, depth: number): Term {
  if (depth > FORMULA_LIMITS.depth) {
    throw new CorralError("formula.tooComplex", { limit: FORMULA_LIMITS.depth });
  }
  const [, kind = text, rest = ""] = /^(\w+) (.*)$/s.exec(text) ?? [];
  // A word that follows a whole expression is parsed as its alias.
  const word = ALIAS.exec(rest)?.[1];
  if (word !== undefined) throw new CorralError("formula.strayWord", { word });
  if (kind === "Identifier") return { type: "name", name: rest };
  if (kind === "Literal") return readLiteral(rest);
  if (kind !== "Function") {
    throw new CorralError("formula.notAllowed", { what: kind === "Subquery" ? "SELECT" : "*" });
  }
  if (rest === "lambda") throw new CorralError("formula.notAllowed", { what: "->" });
  // Only aggregates have parameters or a window.
  if (children.length > 1) throw new CorralError("formula.notPerUser", { word: rest });
  const operands = children[0]?.children.map((child) => readTerm(child, depth + 1)) ?? [];
  return { type: "call", name: rest, operands };
}

/** The engine counts lines from that of SELECT, and columns in bytes. It names no place for what is left open. */
function explainSyntax(expression: string, error: unknown): never {
  const reason = isCorralError(error) && error.code === "sql.failed" && error.notice.params.reason;
  if (typeof reason !== "string" || !reason.includes("Syntax error")) throw error;
  const [, line = 0, column = 1] = /\(line (\d+), col (\d+)\)/.exec(reason)?.map(Number) ?? [];
  const lines = expression.split("\n");
  const own = lines[line - 2];
  const before = Buffer.from(own ?? "")
    .subarray(0, column - 1)
    .toString();
  const at =
    own === undefined ? expression.length : [...lines.slice(0, line - 2), before].join("\n").length;
  const rest = expression.slice(at).trim();
  const cause = { cause: error };
  if (rest === "" || (reason.includes("Unmatched parentheses") && !/^[)\]]/.test(rest))) {
    throw new CorralError("formula.unfinished", {}, cause);
  }
  const [word = ""] = /^[\p{L}\p{N}_]+|^./su.exec(rest) ?? [];
  const problem =
    /^['"`]/.test(word) && reason.includes("not closed")
      ? "quote"
      : /^\p{L}/u.test(word) && /[^\w]/.test(word)
        ? "name"
        : "other";
  throw new CorralError("formula.syntax", { word, at, problem }, cause);
}

export async function parseFormula(
  warehouse: Warehouse,
  expression: string,
  signal: AbortSignal | undefined,
): Promise<Term> {
  const { parse } = await approve(warehouse, sql`SELECT ${userSql(expression)}`, { signal }).catch(
    (error: unknown) => explainSyntax(expression, error),
  );
  // The engine would take the date 2024-12-31 for 1981, and the postcode 00123 for 123.
  const [word] = TEXT_AS_NUMBER.exec(expression.replace(QUOTED_OR_COMMENT, " ")) ?? [];
  if (word !== undefined) throw new CorralError("formula.needsQuotes", { word });
  let line = toTree(parse);
  for (const expected of [
    "SelectWithUnionQuery",
    "ExpressionList",
    "SelectQuery",
    "ExpressionList",
  ]) {
    if (line?.text !== expected || line.children.length !== 1)
      throw new CorralError("formula.notOne");
    line = line.children[0];
  }
  if (!line) throw new CorralError("formula.notOne");
  return readTerm(line, 1);
}
