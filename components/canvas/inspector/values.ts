import type { RuleValue } from "@/server/shared/rule";

/**
 * The values in pasted text. Lines and tabs, as from a spreadsheet, come first, so that a value
 * may hold a comma; a single line is split at its commas and semicolons.
 */
export function splitValues(text: string): string[] {
  const trimmed = text.trim();
  const parts = trimmed.split(/[\r\n\t]/.test(trimmed) ? /[\r\n\t]+/ : /[,;，；、]/);
  return [...new Set(parts.map((part) => part.trim()).filter(Boolean))];
}

/** Typed digits as a JSON number where that is exact, and as text where it would not be. */
export function exactNumber(text: string): string | number {
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}

export function withValues(chosen: readonly RuleValue[], added: readonly string[]): RuleValue[] {
  const known = new Set(chosen.map(String));
  return [...chosen, ...added.filter((value) => !known.has(value))];
}
