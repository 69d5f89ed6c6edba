import Big from "big.js";
import type { CatalogTag } from "#kernel/catalog/catalog";
import { BEYOND, DECIMALS, parseNumber, valueKey } from "#kernel/catalog/values";
import { combinationOf } from "#shared/dimensions";
import type { NoticeCode, NoticeParams } from "#shared/notices";
import { resolveDay } from "#shared/relative-days";
import type { Bound, ConditionOf, TagConditionNode } from "#shared/rule";
import { foldValue } from "#shared/spelling";
import { foldName } from "#shared/text";
import { dayNumber } from "#shared/values";
import { type Matching, selectAnniversaries, selectText } from "./matching";

/** Throws an error that names the node being read. */
export type Refuse = (code: NoticeCode, params?: NoticeParams) => never;

interface WantedValue {
  readonly given: string;
  /** A choice's key or a number's digits. Unset if no tag of this kind could have the value. */
  readonly key: string | undefined;
}

/** Which of a tag's values a condition asks for. A range holds `from` and leaves out `to`. */
export type Selection =
  | { readonly type: "any" }
  | {
      readonly type: "values";
      readonly values: readonly WantedValue[];
      /** Those of the values, and of all that is merged with them. */
      readonly keys: ReadonlySet<string>;
    }
  | { readonly type: "range"; readonly from: Big; readonly to: Big }
  | Matching;

const STEP = new Big(`1e-${DECIMALS}`);

/** JSON has already rounded a number this large, so it may not be the one that was typed. */
export function refuseRounded(value: unknown, refuse: Refuse): void {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    refuse("rule.roundedNumber", { value: String(value) });
  }
}

/** Any one of some merged values stands for them all. */
export function withMergedKeys(
  { mergesByKey }: Pick<CatalogTag, "mergesByKey">,
  keys: readonly string[],
): Set<string> {
  const all = new Set<string>();
  for (const key of keys) {
    if (all.has(key)) continue;
    for (const each of mergesByKey.get(key)?.keys ?? [key]) all.add(each);
  }
  return all;
}

function selectValues(
  tag: CatalogTag,
  node: ConditionOf<"tag">,
  refuse: Refuse,
): Extract<Selection, { type: "values" }> {
  if (node.in.length === 0) refuse("rule.noValues", { tag: tag.key });
  const values = node.in.map((value) => {
    refuseRounded(value, refuse);
    return { given: String(value), key: valueKey(tag, value) };
  });
  return {
    type: "values",
    values,
    keys: withMergedKeys(
      tag,
      values.flatMap(({ key }) => key ?? []),
    ),
  };
}

function readBound(tag: CatalogTag, bound: Bound, today: number, refuse: Refuse): Big {
  const shown = { tag: tag.key, bound: JSON.stringify(bound) };
  if (tag.kind === "date") {
    if (typeof bound === "object") return new Big(resolveDay(bound, today));
    return new Big(dayNumber(String(bound).trim()) ?? refuse("rule.notADate", shown));
  }
  const number = typeof bound === "object" ? undefined : parseNumber(bound);
  if (number === undefined) return refuse("rule.notANumber", shown);
  return number.abs().gt(BEYOND) ? BEYOND.times(number.s) : number;
}

/** The smallest storable number that is not below `number`, or that is above it. */
function firstFrom(number: Big, strictly: boolean): Big {
  const rounded = number.round(DECIMALS, number.s > 0 ? Big.roundUp : Big.roundDown);
  return strictly && rounded.eq(number) ? rounded.plus(STEP) : rounded;
}

function selectRange(
  tag: CatalogTag,
  node: ConditionOf<"range">,
  today: number,
  refuse: Refuse,
): Selection {
  if (tag.kind !== "number" && tag.kind !== "date") refuse("rule.notOrdered", { tag: tag.key });
  const limit = (bound: Bound | undefined, strictly: boolean): Big[] =>
    bound === undefined ? [] : [firstFrom(readBound(tag, bound, today, refuse), strictly)];
  const lower = [...limit(node.gte, false), ...limit(node.gt, true)];
  const upper = [...limit(node.lt, false), ...limit(node.lte, true)];
  if (lower.length + upper.length === 0) refuse("rule.noBound", { tag: tag.key });
  return {
    type: "range",
    from: lower.reduce((highest, next) => (next.gt(highest) ? next : highest), BEYOND.neg()),
    to: upper.reduce((lowest, next) => (next.lt(lowest) ? next : lowest), BEYOND),
  };
}

export function selectionOf(
  tag: CatalogTag,
  node: TagConditionNode,
  today: number,
  refuse: Refuse,
): Selection {
  switch (node.type) {
    case "has":
      return { type: "any" };
    case "tag":
      return selectValues(tag, node, refuse);
    case "range":
      return selectRange(tag, node, today, refuse);
    case "anniversary":
      return selectAnniversaries(tag, node, today, refuse);
    case "text": {
      const matching = selectText(tag, node, refuse);
      if (!tag.definition) return matching;
      const keys = tag.definition.values.map(({ value }) => foldValue(value));
      const passing = keys.filter((key) => matching.passes(key, "0"));
      return { type: "values", values: [], keys: new Set(passing) };
    }
  }
}

/** How the values of one combination begin. A tag's dimensions are given whole, since a part has no one value. */
export function selectCombination(
  tag: Pick<CatalogTag, "key" | "dimensions">,
  given: Readonly<Record<string, string>>,
  refuse: Refuse,
): string {
  const names = tag.dimensions.map(foldName);
  const values = new Map<string, string>();
  for (const [dimension, value] of Object.entries(given)) {
    const name = foldName(dimension);
    if (!names.includes(name) || values.has(name)) {
      refuse("rule.unknownDimension", { tag: tag.key, dimension });
    }
    values.set(name, foldValue(value).toWellFormed());
  }
  return combinationOf(
    tag.dimensions.map(
      (dimension) =>
        values.get(foldName(dimension)) ??
        refuse("rule.missingDimension", { tag: tag.key, dimension }),
    ),
  );
}

export function includesZero(selection: Selection): boolean {
  if (selection.type === "range") return selection.from.lte(0) && selection.to.gt(0);
  return selection.type === "values" && selection.keys.has("0");
}
