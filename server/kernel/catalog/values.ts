import { valueKey } from "../../engine/rules/selection";
import type { CatalogTag, Merge } from "./catalog";

type Described = Pick<CatalogTag, "kind" | "caseSensitive" | "labels" | "merges">;

/** An import may have changed the tag's kind or case since, so what no longer fits is passed over. */
export function indexValues(tag: Described): Pick<CatalogTag, "labelsByKey" | "mergesByKey"> {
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
  return { labelsByKey, mergesByKey };
}
