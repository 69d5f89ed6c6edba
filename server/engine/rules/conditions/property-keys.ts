// The stored texts that stand for a value in a test of a property or a looked-up column.
import Big from "big.js";
import { parseNumber } from "#kernel/catalog/values";
import type { ColumnType } from "#shared/origins";
import type { RuleValue } from "#shared/rule";
import { foldValue } from "#shared/spelling";
import { NO_SPELLINGS, YES_SPELLINGS } from "#shared/values";

/** Past every number that a property can hold. */
export const BEYOND = new Big("1e40");

export const BOUNDS_OF_TYPE: Record<ColumnType, "numbers" | "days" | "any" | "none"> = {
  text: "any",
  list: "any",
  integer: "numbers",
  number: "numbers",
  date: "days",
  time: "days",
  boolean: "none",
};

/** The text as it was given, and the other ways to write it if it is a number or a yes or no. */
export function spellingsOf({ given, keys }: { given: string; keys: readonly string[] }): string[] {
  const text = foldValue(given.toWellFormed(), true);
  return keys.map((key) => (key === foldValue(text) ? text : key));
}

/** Text is compared as text, so that the version "1.10" is not "1.1", unless the property only holds numbers. */
export function keysOf({ numeric }: { numeric: boolean }, value: RuleValue): string[] {
  if (typeof value === "boolean") return value ? YES_SPELLINGS : NO_SPELLINGS;
  const number = numeric || typeof value === "number" ? parseNumber(value) : undefined;
  const text = foldValue(String(value).toWellFormed());
  return number?.abs().lt(BEYOND) ? [...new Set([number.toFixed(), text])] : [text];
}

/** A column of yes or no holds "true" and "false", however its origin spells them. */
export function cellsOf({ type }: { type: ColumnType }, value: RuleValue): string[] {
  const keys = keysOf({ numeric: BOUNDS_OF_TYPE[type] === "numbers" }, value);
  if (type !== "boolean") return keys;
  if (keys.some((key) => YES_SPELLINGS.includes(key))) return ["true"];
  return keys.some((key) => NO_SPELLINGS.includes(key)) ? ["false"] : keys;
}
