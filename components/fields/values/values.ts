import type { RuleValue } from "@/server/shared/rule";
import type { Tag } from "@/server/shared/tags";
import { foldName } from "@/server/shared/text";
import { splitNumbers } from "../../ui/typed-numbers";

/**
 * The values in pasted text. Lines and tabs, as from a spreadsheet, come first, so that a value
 * may hold a comma; a single line is split at its commas and semicolons.
 */
export function splitValues(text: string): string[] {
  const trimmed = text.trim();
  const parts = trimmed.split(/[\r\n\t]/.test(trimmed) ? /[\r\n\t]+/ : /[,;，；、]/);
  return [...new Set(parts.map((part) => part.trim()).filter(Boolean))];
}

/** Splits pasted text into a tag's values. Numbers may contain commas, so it is null if those are ambiguous. */
export function splitValuesOf({ kind }: Pick<Tag, "kind">, text: string): string[] | null {
  return kind === "number" && !/\p{L}/u.test(text) ? splitNumbers(text) : splitValues(text);
}

/** Returns a function that finds the values with a given label. */
export function indexLabels({ labels }: Pick<Tag, "labels">): (text: string) => string[] {
  const values = new Map<string, string[]>();
  for (const { value, label } of labels) {
    values.set(foldName(label), [...(values.get(foldName(label)) ?? []), value]);
  }
  return (text) => values.get(foldName(text)) ?? [];
}

/** Typed digits as a JSON number where that is exact, and as text where it would not be. */
export function exactNumber(text: string): string | number {
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}

export function withValues(chosen: readonly RuleValue[], added: readonly string[]): RuleValue[] {
  const known = new Set(chosen.map(String));
  return [...chosen, ...added.filter((value) => !known.has(value))];
}
