// Turns the engine's parse of a formula into the statement that works it out, which passes the guard in its turn.

import { type Approved, approve, type UserSqlOptions } from "#engine/user-sql/restricted";
import type { Catalog } from "#kernel/catalog/catalog";
import { join, raw, render, type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { CorralError, isCorralError } from "#shared/errors";
import { FORMULA_LIMITS, type FormulaDefinition } from "#shared/formulas";
import type { TagKind } from "#shared/tags";
import { isoDay, today } from "#shared/values";
import { finishCall, folded, writeCall } from "./calls";
import { type FindFunction, loadFunctions } from "./functions";
import { columnOf, type Input, Inputs, keyColumnOf, structureOf, typeOf } from "./inputs";
import { type Call, parseFormula, type Term } from "./parse";
import { bareType, settled, type Value } from "./values";

interface Comparison {
  readonly input: Input;
  readonly text: string;
  readonly key: string;
}

export interface Compiled {
  readonly kind: TagKind;
  readonly inputs: readonly Input[];
  readonly readsToday: boolean;
  /** The constants that choice tags are compared with. */
  readonly comparisons: readonly Comparison[];
  /** Gives `code` and `cell`, as `selectAssignments` takes them, for each row of the table `given`. */
  readonly statement: Approved;
}

const SETTINGS = {
  // The formula knows only days, and is told which one it is.
  session_timezone: "UTC",
  enable_extended_results_for_datetime_functions: 1,
  cast_keep_nullable: 1,
  least_greatest_legacy_null_behavior: 1,
  use_variant_as_common_type: 0,
};

/** By how many days each is from today. A refresh is not repeated within a day, so `now()` is the day too. */
const CLOCKS = new Map(Object.entries({ today: 0, now: 0, now64: 0, yesterday: -1 }));

/** Tests for missing values repeat their operands, so nested ones multiply. */
const LONGEST_SQL = 100_000;

function kindOf(value: Value): TagKind | undefined {
  const type = bareType(value);
  if (type === "Bool" || (type === "UInt8" && value.isTest)) return "boolean";
  if (/^(U?Int\d|Float|Decimal)/.test(type)) return "number";
  if (type.startsWith("Date")) return "date";
  return /^(String|FixedString|Enum)/.test(type) ? "choice" : undefined;
}

function cellOf(value: Value, found: TagKind): Sql {
  if (found === "boolean") return sql`toString(toBool(${value.sql}))`;
  if (found === "date") return sql`toString(toDate32(${value.sql}))`;
  const isFloat = bareType(value).startsWith("Float");
  // Adding 0 takes the sign off a negative zero.
  return isFloat
    ? sql`toString(ifNotFinite(${settled(value)} + 0, NULL))`
    : sql`toString(${value.sql})`;
}

class Compiler {
  readonly inputs: Inputs;
  readonly comparisons: Comparison[] = [];
  readsToday = false;
  private readonly values = new Map<Term, Value>();
  /** By height. The operands of a call are in the levels before its own. */
  private readonly levels: Call[][] = [];

  constructor(
    private readonly warehouse: Warehouse,
    private readonly catalog: Catalog,
    private readonly findFunction: FindFunction,
    private readonly day: number,
    private readonly options: UserSqlOptions,
  ) {
    this.inputs = new Inputs(catalog);
  }

  /** How a call is written depends on the types of its operands, so the engine is asked level by level. */
  async compile(root: Term): Promise<Value> {
    this.visit(root);
    for (const level of this.levels) await this.writeLevel(level);
    return this.valueOf(root);
  }

  approve(columns: readonly Sql[]): Promise<Approved> {
    const keys = this.inputs.all
      .filter(({ tag }) => tag.kind === "choice")
      .map(
        (input) =>
          sql`${folded(readInput(input), input.tag.caseSensitive)} AS ${raw(keyColumnOf(input))}`,
      );
    const select = sql`SELECT ${join(columns)} FROM (SELECT ${join([sql`*`, ...keys])} FROM given)`;
    if (render(select).text.length > LONGEST_SQL) {
      throw new CorralError("formula.tooComplex", { limit: FORMULA_LIMITS.depth });
    }
    const attachment = { structure: structureOf(this.inputs.all), rows: [] };
    return approve(this.warehouse, select, { ...this.options, attachment, settings: SETTINGS });
  }

  /** Returns the term's height, which is 0 for one that needs no writing. */
  private visit(term: Term): number {
    const leaf = this.readLeaf(term);
    if (leaf) this.values.set(term, leaf);
    if (leaf || term.type !== "call") return 0;
    this.findFunction(term.name);
    const below = Math.max(0, ...term.operands.map((operand) => this.visit(operand)));
    this.levels[below] = [...(this.levels[below] ?? []), term];
    return below + 1;
  }

  private readLeaf(term: Term): Value | undefined {
    if (term.type === "text") return { sql: sql`${term.text}`, type: "String", text: term.text };
    if (term.type === "constant") return readConstant(term.text);
    const offset = CLOCKS.get(this.nameOfClock(term));
    if (offset !== undefined) {
      this.readsToday = true;
      return { sql: sql`toDate32(${isoDay(this.day + offset)})`, type: "Date32" };
    }
    const input = this.inputs.find(term);
    return input && readInput(input);
  }

  private nameOfClock(term: Call | Extract<Term, { type: "name" }>): string {
    if (term.type === "call") return this.findFunction(term.name).name;
    const isClock =
      /^current_(date|timestamp)$/i.test(term.name) && !this.catalog.findTag(term.name);
    return isClock ? "today" : "";
  }

  private valueOf(term: Term): Value {
    const value = this.values.get(term);
    if (!value) throw new Error("A call was written before its operands");
    return value;
  }

  private async writeLevel(level: readonly Call[]): Promise<void> {
    const calls = level.map((term) => {
      const called = this.findFunction(term.name);
      const operands = term.operands.map((operand) => this.valueOf(operand));
      const written = writeCall(called, operands, (input, text, key) =>
        this.comparisons.push({ input, text, key }),
      );
      return { term, called, operands, written };
    });
    const columns = calls.map(({ written }, place) => sql`${written} AS part${raw(place)}`);
    const types = await (await this.approve(columns)).columns().catch(explainMisfit);
    for (const [place, { term, called, operands, written }] of calls.entries()) {
      this.values.set(term, finishCall(called, operands, written, types[place]?.type ?? ""));
    }
  }
}

function readInput(input: Input): Value {
  return { sql: raw(columnOf(input)), type: typeOf(input), input };
}

function readConstant(text: string): Value {
  const types: Record<string, string> = { NULL: "Nullable(Nothing)", true: "Bool", false: "Bool" };
  const type = types[text];
  if (type) return { sql: raw(text), type };
  return { sql: raw(text), type: /^-?\d+$/.test(text) ? "Int64" : "Float64", digits: text };
}

/** The engine's reason speaks of the statement that was written, so what the formula never had is taken out. */
function explainMisfit(error: unknown): never {
  if (!isCorralError(error) || error.code !== "sql.failed") throw error;
  const reason = String(error.notice.params.reason).replace(/(divide|intDiv|modulo)OrNull/g, "$1");
  const word = /function (\w+)/i.exec(reason)?.[1] ?? "";
  throw new CorralError("formula.misfit", { reason, word }, { cause: error });
}

export async function compileFormula(
  warehouse: Warehouse,
  catalog: Catalog,
  { expression, kind }: FormulaDefinition,
  now: Date,
  options: UserSqlOptions,
): Promise<Compiled> {
  const root = await parseFormula(warehouse, expression, options.signal);
  const day = today(now, catalog.workspace.timeZone);
  const compiler = new Compiler(
    warehouse,
    catalog,
    await loadFunctions(warehouse.home),
    day,
    options,
  );
  const value = await compiler.compile(root);

  const inferred = kindOf(value);
  if (!inferred) throw new CorralError("formula.noKind", { type: value.type });
  // To the engine a yes or no is 1 or 0, so either can be had as the other. Anything can be a choice.
  const isEither =
    /^(UInt8|Bool)$/.test(bareType(value)) && (kind === "number" || kind === "boolean");
  if (kind && kind !== inferred && kind !== "choice" && !isEither) {
    throw new CorralError("formula.wrongKind", { found: inferred, kind });
  }
  const cell =
    isEither && kind === "number"
      ? sql`toString(toUInt8(${value.sql}))`
      : cellOf(value, isEither ? kind : inferred);
  return {
    kind: kind ?? inferred,
    inputs: compiler.inputs.all,
    readsToday: compiler.readsToday,
    comparisons: compiler.comparisons,
    statement: await compiler.approve([
      sql`code`,
      sql`CAST(ifNull(${cell}, ''), 'String') AS cell`,
    ]),
  };
}
