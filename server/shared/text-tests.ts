// Tests for a part of a text, on a tag's values or an event's property.
import { z } from "zod";
import { foldValue } from "./spelling";

export const TEXT_OPERATORS = ["contains", "startsWith", "endsWith"] as const;
export type TextOperator = (typeof TEXT_OPERATORS)[number];

const partSchema = z.string().max(1000).optional();
export const textTestShape = { contains: partSchema, startsWith: partSchema, endsWith: partSchema };
export type TextTests = { [Operator in TextOperator]?: string | undefined };
export type TextTest = readonly [operator: TextOperator, part: string];

export function textTestsOf(tests: TextTests): TextTest[] {
  return TEXT_OPERATORS.flatMap((operator): TextTest[] => {
    const part = tests[operator];
    return part === undefined ? [] : [[operator, part]];
  });
}

/** A blank part would pass every text. */
export function isBlankTest([, part]: TextTest): boolean {
  return foldValue(part) === "";
}

/**
 * The test as it is put to a value's key. A space is kept wherever the value goes on, since "SW1 " must not find
 * "SW10". The zeros keep it from being trimmed.
 */
export function foldTest([operator, part]: TextTest, caseSensitive = false): TextTest {
  const folded = foldValue(`0${part.toWellFormed()}0`, caseSensitive).slice(1, -1);
  if (operator === "contains") return [operator, folded];
  return [operator, operator === "startsWith" ? folded.trimStart() : folded.trimEnd()];
}

export function passesTest(key: string, [operator, part]: TextTest): boolean {
  return operator === "contains" ? key.includes(part) : key[operator](part);
}
