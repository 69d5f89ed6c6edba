// The engine's small types wrap round or stop at 1970 without a word: `toUInt8(300)` is 44. A formula gets wide ones.

import { join, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { bareType, call, isFloat, settled, type Value } from "./values";

/** Just within a signed number of 64 bits. */
const LARGEST = sql`9e18`;

const WIDER_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^(?<name>toDate|makeDate|YYYYMMDDToDate)(?<rest>OrNull|)$/, "$<name>32$<rest>"],
  [/^parseDateTime(?:32)?((?:BestEffort(?:US)?|InJodaSyntax)?(?:OrNull)?)$/, "parseDateTime64$1"],
  [/^toU?Int(?:8|16|32|64)(OrNull|OrZero)$/, "toInt64$1"],
  [/^toFloat32(OrNull|OrZero)?$/, "toFloat64$1"],
];
const NARROW_DATE = /^(Date|DateTime(\(.*)?)$/;
/** These give a number or a text, and so their type does not give them away. */
const NARROW_NAME =
  /^(toRelative(Second|Minute|Hour|Day|Week)Num|to\w+SinceEpoch|fromUnixTimestamp(InJodaSyntax)?|toU?Int\d+OrDefault)$/;

function isInteger(value: Value): boolean {
  return /^U?Int\d/.test(bareType(value));
}

function toInteger(value: Value): Sql {
  if (!isFloat(value)) return sql`toInt64(${value.sql})`;
  const number = value.isComputed ? settled(value) : value.sql;
  return sql`if(abs(${value.sql}) < ${LARGEST}, toInt64(${number}), NULL)`;
}

/** The function that a `CAST` to a small type stands for. */
function nameOfCast(type: Value | undefined): string {
  const bare = bareType({ type: type?.text ?? "" }).toLowerCase();
  if (/^(u?int(8|16|32|64)?|integer|(tiny|small|medium|big)int)( unsigned)?$/.test(bare))
    return "toInt64";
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
  if (/^toU?Int(8|16|32|64)$/.test(name)) return toInteger(first);
  if (/^toDateTime(32)?$/.test(name) || (name === "fromUnixTimestamp" && !second)) return asTime;
  // With no places this one gives a narrow time after all.
  if (name === "toDateTimeOrNull") return sql`toDateTime64OrNull(${first.sql}, 3)`;
  if (name === "toUnixTimestamp") return sql`toUnixTimestamp64Second(${asTime})`;
  if (name === "multiply" && second && operands.every(isInteger)) {
    const fits = sql`abs(toFloat64(${first.sql}) * ${second.sql}) < ${LARGEST}`;
    return sql`if(${fits}, ${first.sql} * ${second.sql}, NULL)`;
  }
  const wider = WIDER_NAMES.find(([pattern]) => pattern.test(name));
  return wider && call(name.replace(...wider), plain);
}

/** For what `widen` has no other way to write. `type` is that of the call as it was written. */
export function refuseNarrow(name: string, operands: readonly Value[], type: string): void {
  const isNarrow =
    NARROW_DATE.test(bareType({ type })) || (NARROW_NAME.test(name) && !widen(name, operands));
  if (isNarrow) throw new CorralError("formula.narrow", { word: name });
}
