// Writes one call of a formula as SQL. Left alone, the engine would take a missing value for "no", divide by zero
// into infinity, find 0.1 + 0.2 to be more than 0.3, and tell "gold" from "Gold". Each would choose the wrong users.

import { valueKey } from "#kernel/catalog/values";
import { foldedValue } from "#platform/warehouse/spelling";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { foldValue } from "#shared/spelling";
import type { EngineFunction } from "./functions";
import { type Input, keyColumnOf } from "./inputs";
import { call, isDate, isFloat, isText, isTime, mayBeMissing, settled, type Value } from "./values";
import { refuseNarrow, widen, withCommonType } from "./widths";

/** Told of each constant that a choice tag is compared with, as the key of a value. */
export type NoteComparison = (input: Input, text: string, key: string) => void;

const SAFER_NAMES: Record<string, string> = {
  divide: "divideOrNull",
  intDiv: "intDivOrNull",
  modulo: "moduloOrNull",
  positiveModulo: "positiveModuloOrNull",
};
const EQUALITY = /^(equals|notEquals|in|notIn|is(Not)?DistinctFrom|has|hasAny|hasAll|indexOf)$/;
const OF_ONE_VALUE = /^(equals|notEquals|in|notIn|(not)?i?like|caseWithExpression|transform)$/i;
const BY_SIZE = /^((less|greater)(OrEquals)?|least|greatest)$/;
const ROUNDING =
  /^(floor|ceil|trunc|round|roundBankers|roundDown|sign|toString|concat|CAST|toU?Int\d+)$/;
const TEST = /^(is[A-Z]|has([A-Z]|$)|(not)?(i?like|empty)$|match$|startsWith|endsWith)/i;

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

/** The operands of which the call gives one. */
function resultsOf(name: string, operands: readonly Value[]): readonly Value[] {
  if (name === "caseWithExpression") return resultsOf("multiIf", operands.slice(1));
  if (name === "if" || name === "multiIf")
    return operands.filter((_, place) => place % 2 === 1 || place === operands.length - 1);
  return /^(ifNull|coalesce|least|greatest)$/.test(name) ? operands : [];
}

export function writeCall(
  { name, category }: EngineFunction,
  given: readonly Value[],
  note: NoteComparison,
): Sql {
  const operands = withCommonType(given, resultsOf(name, given));
  const plain = operands.map((each) => each.sql);
  const [first, second] = operands;
  const ordered = operands.find((each) => each.input?.tag.placesByKey.size)?.input;
  if (ordered && BY_SIZE.test(name)) {
    throw new CorralError("formula.notByOrder", { word: ordered.tag.key });
  }
  if (name === "nullIf" && first && second) {
    return sql`if(${call("equals", compared(operands, note, true))}, NULL, ${first.sql})`;
  }
  const list = operands.find((each) => each.input?.tag.multiple)?.input;
  if (list && OF_ONE_VALUE.test(name) && !operands.every(({ type }) => type.startsWith("Array"))) {
    throw new CorralError("formula.isList", { word: list.tag.key });
  }
  const wide = widen(name, operands);
  if (wide) return wide;
  if (name === "transform" && first && second) {
    const [results = sql`NULL`, otherwise = first.sql] = plain.slice(2);
    return call(name, [...compared([first, second], note, true), results, otherwise]);
  }
  if (name === "if" || name === "multiIf") return choose(operands);
  if (name === "caseWithExpression") return chooseByValue(operands, note);
  if (name === "minus" && first && second && isDate(first) && isDate(second)) {
    return sql`dateDiff('day', ${second.sql}, ${first.sql})`;
  }
  // The engine would give a decimal, which cannot be divided safely.
  if (name === "minus" && first && second && isTime(first) && isTime(second)) {
    return sql`dateDiff('second', ${second.sql}, ${first.sql})`;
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
  refuseNarrow(name, type);
  const isList = name === "tuple" || name === "array";
  const results = resultsOf(name, operands);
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
