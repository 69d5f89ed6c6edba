// Writes one call of a formula as SQL. Left alone, the engine would take a missing value for "no", divide by zero
// into infinity, find 0.1 + 0.2 to be more than 0.3, and tell "gold" from "Gold". Each would choose the wrong users.

import { valueKey } from "#kernel/catalog/values";
import { foldedValue } from "#platform/warehouse/spelling";
import { join, quotedName, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { foldValue } from "#shared/spelling";
import type { EngineFunction } from "./functions";
import { type Input, keyColumnOf } from "./inputs";

/** A part of a formula that has been written. */
export interface Value {
  readonly sql: Sql;
  /** The engine's. */
  readonly type: string;
  /** Set if it is a tag. */
  readonly input?: Input | undefined;
  /** Set if it is a constant text. */
  readonly text?: string | undefined;
  /** Set if it is a constant number. */
  readonly digits?: string | undefined;
  /** Set if it is a list, in brackets of either kind. */
  readonly items?: readonly Value[] | undefined;
  readonly isComputed?: boolean;
  /** Whether it answers yes or no, which the engine's type does not tell from a small number. */
  readonly isTest?: boolean;
}

/** Told of each constant that a choice tag is compared with, as the key of a value. */
export type NoteComparison = (input: Input, text: string, key: string) => void;

const SAFER_NAMES: Record<string, string> = {
  divide: "divideOrNull",
  intDiv: "intDivOrNull",
  modulo: "moduloOrNull",
  positiveModulo: "positiveModuloOrNull",
  // A `Date` cannot be before 1970.
  toDate: "toDate32",
  toDateOrNull: "toDate32OrNull",
  makeDate: "makeDate32",
};
const EQUALITY = /^(equals|notEquals|in|notIn|is(Not)?DistinctFrom|has|hasAny|hasAll|indexOf)$/;
const BY_SIZE = /^((less|greater)(OrEquals)?|least|greatest)$/;
const ROUNDING =
  /^(floor|ceil|trunc|round|roundBankers|roundDown|sign|toString|concat|CAST|toU?Int\d+)$/;
const TEST = /^(is[A-Z]|has([A-Z]|$)|(not)?(i?like|empty)$|match$|startsWith|endsWith)/i;

function mayBeMissing({ type }: Pick<Value, "type">): boolean {
  return /^(LowCardinality\()?Nullable\(/.test(type);
}

export function bareType({ type }: Pick<Value, "type">): string {
  return type.replace(/^(?:LowCardinality\()?(?:Nullable\()?(.*?)\)*$/s, "$1");
}

function isFloat(value: Value): boolean {
  return bareType(value).startsWith("Float");
}

function isDate(value: Value | undefined): boolean {
  return !!value && /^Date(32)?$/.test(bareType(value));
}

function isText(value: Value): boolean {
  return value.items
    ? value.items.some(isText)
    : /^(Array\()?(Nullable\()?String/.test(bareType(value));
}

function call(name: string, operands: readonly Sql[]): Sql {
  return sql`${quotedName(name)}(${join(operands)})`;
}

/** A float without the error of its arithmetic: to 15 digits, and to no more than 9 places. */
export function settled(value: Value): Sql {
  if (!isFloat(value)) return value.sql;
  const digits = sql`ifNull(ifNotFinite(floor(log10(greatest(abs(${value.sql}), 1))), NULL), 0)`;
  return sql`round(${value.sql}, toInt16(least(9, 14 - ${digits})))`;
}

/** Applies `write` to the value, or to each item if it is a list in brackets. */
function eachItem(value: Value, write: (item: Value) => Sql): Sql {
  if (!value.items) return write(value);
  return call(value.type.startsWith("Array") ? "array" : "tuple", value.items.map(write));
}

/** The key of a text, or of each in an array. */
export function folded({ sql: text, type }: Value, caseSensitive: boolean): Sql {
  return type.startsWith("Array")
    ? sql`arrayMap(item -> ${foldedValue(raw("item"), caseSensitive)}, ${text})`
    : foldedValue(text, caseSensitive);
}

/** Texts as a rule would compare them: by their keys, with merged values as one. */
function asKeys(operands: readonly Value[], note: NoteComparison): Sql[] {
  const input = operands.find((each) => each.input?.tag.kind === "choice")?.input;
  const caseSensitive = operands.some((each) => each.input?.tag.caseSensitive);
  function keyOf(value: Value): Sql {
    if (value.text === undefined) {
      if (!isText(value)) return value.sql;
      return value.input?.tag.caseSensitive === caseSensitive
        ? raw(keyColumnOf(value.input))
        : folded(value, caseSensitive);
    }
    if (!input) return sql`${foldValue(value.text)}`;
    const own = valueKey({ kind: "choice", caseSensitive }, value.text) ?? "";
    const key = input.tag.mergesByKey.get(own)?.key ?? own;
    note(input, value.text, key);
    return sql`${key}`;
  }
  return operands.map((operand) => eachItem(operand, keyOf));
}

/** A choice may be a code such as 12, which a rule also takes without quotes. */
function withNumbersAsText(value: Value): Value {
  if (value.digits !== undefined) return { ...value, type: "String", text: value.digits };
  return { ...value, items: value.items?.map(withNumbersAsText) };
}

function compared(operands: readonly Value[], note: NoteComparison, isEquality: boolean): Sql[] {
  const hasChoice = operands.some((each) => each.input?.tag.kind === "choice");
  const texts = hasChoice ? operands.map(withNumbersAsText) : operands;
  if (isEquality && texts.every(isText)) return asKeys(texts, note);
  const hasError = operands.some((each) => each.isComputed && isFloat(each));
  return operands.map((each) => (hasError ? eachItem(each, settled) : each.sql));
}

/** `cases` are conditions and results in turn, and then what is left. A condition that cannot be told ends it. */
function choose(cases: readonly Pick<Value, "sql" | "type">[]): Sql {
  const guarded = cases.flatMap((each, place) => {
    const isCondition = place % 2 === 0 && place < cases.length - 1;
    return isCondition && mayBeMissing(each)
      ? [sql`isNull(${each.sql})`, sql`NULL`, each.sql]
      : each.sql;
  });
  return call("multiIf", guarded);
}

/** `CASE x WHEN …` is a row of comparisons. */
function chooseByValue([subject, ...cases]: readonly Value[], note: NoteComparison): Sql {
  return choose(
    cases.map((each, place) => {
      if (!subject || place % 2 === 1 || place === cases.length - 1) return each;
      const test = call("equals", compared([subject, each], note, true));
      return { sql: test, type: "Nullable(UInt8)" };
    }),
  );
}

export function writeCall(
  { name, category }: EngineFunction,
  operands: readonly Value[],
  note: NoteComparison,
): Sql {
  const plain = operands.map((each) => each.sql);
  const [first, second] = operands;
  const ordered = operands.find((each) => each.input?.tag.placesByKey.size)?.input;
  if (ordered && BY_SIZE.test(name)) {
    throw new CorralError("formula.notByOrder", { word: ordered.tag.key });
  }
  if (name === "nullIf" && first && second) {
    return sql`if(${call("equals", compared(operands, note, true))}, NULL, ${first.sql})`;
  }
  // A `DateTime` cannot be before 1970 either.
  if (name === "toDateTime" && first && isDate(first)) return sql`toDateTime64(${first.sql}, 0)`;
  if (name === "if" || name === "multiIf") return choose(operands);
  if (name === "caseWithExpression") return chooseByValue(operands, note);
  if (name === "minus" && first && second && isDate(first) && isDate(second)) {
    return sql`dateDiff('day', ${second.sql}, ${first.sql})`;
  }
  if (category === "Comparison" || EQUALITY.test(name)) {
    return call(name, compared(operands, note, EQUALITY.test(name)));
  }
  if (ROUNDING.test(name)) {
    return call(
      name,
      operands.map((each) => (each.isComputed ? settled(each) : each.sql)),
    );
  }
  const written = call(
    Object.hasOwn(SAFER_NAMES, name) ? (SAFER_NAMES[name] ?? name) : name,
    plain,
  );
  return category === "Mathematical" ? sql`ifNotFinite(toFloat64(${written}), NULL)` : written;
}

/**
 * The call, once the engine has said its `type`. Functions such as `has` answer even for a missing operand, which
 * only those that are about missing values may do.
 */
export function finishCall(
  { name, category }: EngineFunction,
  operands: readonly Value[],
  written: Sql,
  type: string,
): Value {
  const isList = name === "tuple" || name === "array";
  const results = /^(if|multiIf)$/.test(name)
    ? operands.filter((_, place) => place % 2 === 1 || place === operands.length - 1)
    : operands;
  const isTest =
    ["Comparison", "Logical"].includes(category) ||
    TEST.test(name) ||
    (["if", "multiIf", "ifNull", "coalesce"].includes(name) &&
      results.some((each) => each.isTest) &&
      results.every(({ digits = "0" }) => digits === "0" || digits === "1"));
  const value = {
    sql: written,
    type,
    isComputed: true,
    isTest,
    items: isList ? operands : undefined,
  };
  const knowsMissing =
    (category === "Null" && name !== "assumeNotNull") || name.endsWith("DistinctFrom");
  const missing = operands.filter(mayBeMissing);
  const isPlain = !/^(Array|Tuple|Map)\(/.test(type);
  if (knowsMissing || !isPlain || missing.length === 0) return value;
  if (mayBeMissing(value) && name !== "transform") return value;
  const isMissing = join(
    missing.map((each) => sql`isNull(${each.sql})`),
    " OR ",
  );
  const nullable = mayBeMissing(value) ? type : `Nullable(${type})`;
  return { ...value, sql: sql`if(${isMissing}, NULL, ${written})`, type: nullable };
}
