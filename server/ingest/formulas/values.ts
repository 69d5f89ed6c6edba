// The parts of a formula once they are SQL, and what their types tell.

import { join, quotedName, type Sql, sql } from "#platform/warehouse/sql";
import type { Input } from "./inputs";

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

export function mayBeMissing({ type }: Pick<Value, "type">): boolean {
  return /^(LowCardinality\()?Nullable\(/.test(type);
}

export function bareType({ type }: Pick<Value, "type">): string {
  return type.replace(/^(?:LowCardinality\()?(?:Nullable\()?(.*?)\)*$/s, "$1");
}

export function isFloat(value: Value): boolean {
  return bareType(value).startsWith("Float");
}

export function isDate(value: Value | undefined): boolean {
  return !!value && /^Date(32)?$/.test(bareType(value));
}

export function isTime(value: Value): boolean {
  return bareType(value).startsWith("DateTime");
}

export function isText(value: Value): boolean {
  return value.items
    ? value.items.some(isText)
    : /^(Array\()?(Nullable\()?String/.test(bareType(value));
}

export function call(name: string, operands: readonly Sql[]): Sql {
  return sql`${quotedName(name)}(${join(operands)})`;
}

/** A float without the error of its arithmetic: to 15 digits, and to no more than 9 places. */
export function settled(value: Value): Sql {
  if (!isFloat(value)) return value.sql;
  const digits = sql`ifNull(ifNotFinite(floor(log10(greatest(abs(${value.sql}), 1))), NULL), 0)`;
  return sql`round(${value.sql}, toInt16(least(9, 14 - ${digits})))`;
}
