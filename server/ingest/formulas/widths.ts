// The engine's small types wrap round or stop at 1970 without a word: `toUInt8(300)` is 44. A formula gets wide ones.

import { join, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { bareType, call, isFloat, isText, settled, type Value } from "./values";

/** Just within a signed number of 64 bits. */
const LARGEST = sql`9e18`;

const WIDER_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^(?<name>toDate|makeDate|YYYYMMDDToDate)(?<rest>OrNull|)$/, "$<name>32$<rest>"],
  [/^DATE$/, "toDate32"],
  [/^parseDateTime(?:32)?((?:BestEffort(?:US)?|InJodaSyntax)?(?:OrNull)?)$/, "parseDateTime64$1"],
  [/^toU?Int(?:8|16|32|64)(OrNull|OrZero)$/, "toInt64$1"],
  [/^toFloat32(OrNull|OrZero)?$/, "toFloat64$1"],
];
const NARROW_DATE = /^(Date|DateTime(\(.*)?)$/;
/** These give a number or a text, and so their type does not give them away. */
const NARROW_NAME =
  /^(toRelative(Second|Minute|Hour|Day|Week)Num|to\w+SinceEpoch|fromUnixTimestampInJodaSyntax|toU?Int\d+OrDefault)$/;

function isInteger(value: Value): boolean {
  return /^U?Int\d/.test(bareType(value));
}

function toInteger(value: Value, isUnsigned: boolean): Sql {
  const type = bareType(value);
  // A yes or no may go on to be a condition, which has to be a byte.
  if (type === "Bool" || value.isTest) return sql`toUInt8(${value.sql})`;
  // A hash takes all 64 bits, and half of them would turn negative.
  if (type === "UInt64" && isUnsigned) return value.sql;
  if (isText(value)) return sql`toInt64OrNull(${value.sql})`;
  const mayNotFit = /^(Float|Decimal|UInt64|U?Int(128|256))/.test(type);
  if (!mayNotFit && (value.digits ?? "").length < 19) return sql`toInt64(${value.sql})`;
  const number = value.isComputed ? settled(value) : value.sql;
  return sql`if(abs(${value.sql}) < ${LARGEST}, toInt64(${number}), NULL)`;
}

/** The function that a `CAST` to a small type stands for. */
function nameOfCast(type: Value | undefined): string {
  const bare = bareType({ type: type?.text ?? "" }).toLowerCase();
  if (/^uint(8|16|32|64)$|unsigned$/.test(bare)) return "toUInt64";
  if (/^(int(8|16|32|64)?|integer|(tiny|small|medium|big)int)$/.test(bare)) return "toInt64";
  if (/^(float(32)?|real)$/.test(bare)) return "toFloat32";
  const names: Record<string, string> = {
    date: "toDate",
    datetime: "toDateTime",
    timestamp: "toDateTime",
  };
  return Object.hasOwn(names, bare) ? (names[bare] ?? "") : "";
}

/** The call with a wide result. Nothing if it has one as it is. */
export function widen(name: string, operands: readonly Value[]): Sql | undefined {
  const [first, second] = operands;
  if (!first) return undefined;
  if (name === "CAST") return widen(nameOfCast(second), [first]);
  const plain = operands.map((each) => each.sql);
  const asTime = sql`toDateTime64(${join([first.sql, sql`0`, ...plain.slice(1)])})`;
  if (/^toU?Int(8|16|32|64)$/.test(name)) return toInteger(first, name.startsWith("toU"));
  if (/^toDateTime(32)?$/.test(name)) return asTime;
  if (name === "fromUnixTimestamp") {
    const time = sql`toDateTime64(${first.sql}, 0)`;
    return second ? call("formatDateTime", [time, ...plain.slice(1)]) : time;
  }
  // With no places this one gives a narrow time after all.
  if (name === "toDateTimeOrNull") return sql`toDateTime64OrNull(${first.sql}, 3)`;
  if (name === "toUnixTimestamp") return sql`toUnixTimestamp64Second(${asTime})`;
  if (name === "multiply" && second && operands.every(isInteger)) {
    const fits = sql`abs(toFloat64(${first.sql}) * ${second.sql}) < ${LARGEST}`;
    return sql`if(${fits}, ${first.sql} * ${second.sql}, NULL)`;
  }
  const wider = WIDER_NAMES.find(([pattern]) => pattern.test(name));
  // The wide form takes a number of places ahead of the time zone.
  const places = second && name.includes("BestEffort") ? [sql`3`] : [];
  return wider && call(name.replace(...wider), [first.sql, ...places, ...plain.slice(1)]);
}

/**
 * For the operands of a call that gives one of its `results`. The engine has no type that holds both a whole number
 * of 64 bits and a fraction, or a negative number if the former has no sign.
 */
export function withCommonType(operands: readonly Value[], results: readonly Value[]): Value[] {
  const isWide = (value: Value): boolean => !value.digits && /^U?Int64$/.test(bareType(value));
  const isSigned = (value: Value): boolean =>
    value.digits?.startsWith("-") ?? bareType(value).startsWith("Int");
  const clashes =
    results.some(isFloat) ||
    (results.some(isSigned) && results.some((each) => bareType(each) === "UInt64"));
  return operands.map((each) =>
    clashes && results.includes(each) && isWide(each)
      ? { ...each, sql: sql`toFloat64(${each.sql})`, type: each.type.replace(/U?Int64/, "Float64") }
      : each,
  );
}

/** For what `widen` has no other way to write. `type` is that of the call as it was written. */
export function refuseNarrow(name: string, type: string): void {
  const isNarrow = NARROW_DATE.test(bareType({ type })) || NARROW_NAME.test(name);
  if (isNarrow) throw new CorralError("formula.narrow", { word: name });
}
