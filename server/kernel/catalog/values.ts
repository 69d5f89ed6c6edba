import Big from "big.js";
import type { RuleValue } from "#shared/rule";
import { foldValue } from "#shared/spelling";
import { foldName } from "#shared/text";
import { dayNumber, NO_SPELLINGS, YES_SPELLINGS } from "#shared/values";
import type { CatalogTag, Merge } from "./catalog";

type Described = Pick<CatalogTag, "kind" | "caseSensitive" | "labels" | "merges" | "order">;
type Indexes = Pick<CatalogTag, "labelsByKey" | "mergesByKey" | "placesByKey">;

/** An import may have changed the tag's kind or case since the labels were set. Those that no longer fit are ignored. */
export function indexValues(tag: Described): Indexes {
  const labelsByKey = new Map<string, string>();
  for (const { value, label } of tag.labels) {
    const key = valueKey(tag, value);
    if (key) labelsByKey.set(key, label);
  }
  const mergesByKey = new Map<string, Merge>();
  for (const { into, values } of tag.kind === "choice" ? tag.merges : []) {
    const key = valueKey(tag, into) ?? "";
    const all = new Set([key, ...values.flatMap((value) => valueKey(tag, value) ?? [])]);
    const merge = { into, key, keys: [...all].filter((each) => !mergesByKey.has(each)) };
    if (!mergesByKey.has(key)) for (const each of merge.keys) mergesByKey.set(each, merge);
  }
  const placesByKey = new Map<string, number>();
  for (const [place, value] of (tag.kind === "choice" ? tag.order : []).entries()) {
    const key = valueKey(tag, value) ?? "";
    const merge = mergesByKey.get(key);
    // A group stands where the value that it is shown as does, or else where its first member does.
    if (placesByKey.has(key) && merge?.key !== key) continue;
    for (const each of merge?.keys ?? [key]) placesByKey.set(each, place);
  }
  return { labelsByKey, mergesByKey, placesByKey };
}

/** A stored number has up to this many digits on each side of the point. */
export const DECIMALS = 38;

export const BEYOND = new Big("1e38");

const DECIMAL_TEXT = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,4})?$/i;

export function parseNumber(value: RuleValue): Big | undefined {
  const text = String(value).trim();
  return DECIMAL_TEXT.test(text) ? new Big(text.replace(/^\+/, "")) : undefined;
}

/** The form under which a tag stores the value. */
export function valueKey(
  tag: Pick<CatalogTag, "kind" | "caseSensitive">,
  value: RuleValue,
): string | undefined {
  const text = String(value).trim().toWellFormed();
  switch (tag.kind) {
    case "choice":
      return foldValue(text, tag.caseSensitive) || text;
    case "boolean":
      if (YES_SPELLINGS.includes(foldName(text))) return "1";
      return NO_SPELLINGS.includes(foldName(text)) ? "0" : undefined;
    case "date":
      return dayNumber(text)?.toString();
    case "number": {
      const number = parseNumber(text);
      const storable = number?.abs().lt(BEYOND) && number.round(DECIMALS).eq(number);
      return storable ? number?.toFixed() : undefined;
    }
  }
}
