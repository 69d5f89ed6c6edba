import { selectValueCounts } from "#engine/layers/value-counts";
import { requireWhole } from "#engine/rules/stored-sets";
import type { CatalogTag } from "#kernel/catalog/catalog";
import { valueKey } from "#kernel/catalog/values";
import { countComputedValues, withComputedValues } from "#library/tags/computed";
import { labelOf } from "#library/tags/labels";
import { placeOf } from "#library/tags/order";
import type { Sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { TGI_LIMITS } from "#shared/reports";
import { chooseValues } from "./choose-values";
import { type MeasuredTag, type MeasuredValue, positionsOf } from "./measurement";
import { describeRange, type Edges, histogramEdges } from "./ranges";
import type { Study } from "./study";
import { type CountedValue, type Selection, selectAll, selectCountedValues } from "./tgi-sql";
import { listValues, type ValueList } from "./value-lists";

/**
 * Every value or range of the tags: lists if memory can count them, and otherwise a statement with a row for each.
 * Either may leave out the values that fewer than `least` users have. There must be at least one tag.
 */
export async function openValues(
  study: Study,
  tags: readonly CatalogTag[],
  edges: Edges,
  least = 0,
): Promise<Sql | ValueList[]> {
  const { stores, catalog, sets, groups } = study;
  const computed = await countComputedValues(stores, catalog, tags, study);
  const lists = await listValues(study, tags, { edges, least }, computed);
  if (lists) return lists;

  await requireWhole(stores.warehouse, catalog.workspace.everyone, study.options);
  const imported = tags.filter(({ derived }) => !derived);
  const stored =
    imported.length > 0 ? selectValueCounts(stores.warehouse, sets, imported, groups) : undefined;
  const own = [...edges].filter(([id]) => tags.some((tag) => tag.id === id));
  return selectCountedValues(
    withComputedValues(stored, tags, computed, groups.length),
    new Map(own),
    groups.length,
    least,
  );
}

export function describeValue(
  tag: CatalogTag,
  edges: Edges,
  { label, range, counts }: CountedValue,
): MeasuredValue {
  return range < 0
    ? { tag: tag.key, value: label, ...labelOf(tag, label), counts, place: placeOf(tag, label) }
    : { ...describeRange(tag, edges.get(tag.id) ?? [], range), counts };
}

/** `withRare` has the keys of the tags that lost a value to the study's `fewestUsers`. */
export async function countKeptValues(
  study: Study,
  tags: readonly CatalogTag[],
  edges: Edges,
  selection: Selection,
): Promise<{ values: MeasuredValue[]; withRare: Set<string> }> {
  const withRare = new Set<string>();
  if (tags.length === 0) return { values: [], withRare };
  const values = await openValues(study, tags, edges);
  const wanted = [positionsOf(study.frame, 0)[1], selection, TGI_LIMITS.values + 1] as const;
  const counted = await (Array.isArray(values)
    ? chooseValues(values, ...wanted)
    : study.stores.warehouse.home.rows<CountedValue>(selectAll(values, ...wanted), study.options));
  if (counted.length > TGI_LIMITS.values) {
    throw new CorralError("tgi.tooManyRows", { limit: TGI_LIMITS.values });
  }
  const isKept = (tag: CatalogTag, { label, counts: [total = 0] }: CountedValue): boolean =>
    tag.kind !== "choice" ||
    total >= (study.fewestUsers ?? 0) ||
    !!selection.besides?.some(([id, key]) => id === tag.id && key === valueKey(tag, label));
  const tagsById = new Map(tags.map((tag) => [tag.id, tag]));
  const kept: MeasuredValue[] = [];
  for (const value of counted) {
    const tag = tagsById.get(value.tag);
    if (!tag) continue;
    if (isKept(tag, value)) kept.push(describeValue(tag, edges, value));
    else if (value.counts[0]) withRare.add(tag.key);
  }
  return { values: kept, withRare };
}

export async function countValues(
  study: Study,
  tags: readonly CatalogTag[],
  edges: Edges,
  selection: Selection,
): Promise<MeasuredValue[]> {
  return (await countKeptValues(study, tags, edges, selection)).values;
}

export function markRare(
  tags: readonly MeasuredTag[],
  withRare: ReadonlySet<string>,
): MeasuredTag[] {
  return tags.map((tag) => ({ ...tag, lacksRareValues: withRare.has(tag.key) }));
}

/** Numbers and dates have a row for every bin, the empty ones too. Other tags are not grouped. */
export async function countHistograms(
  study: Study,
  tags: readonly CatalogTag[],
  selection: Selection = {},
): Promise<MeasuredValue[]> {
  const edges = await histogramEdges(study.stores, tags, study.signal);
  const counted = await countValues(study, tags, edges, selection);
  const nobody = study.frame.sizes.map(() => 0);
  return tags.flatMap((tag) => {
    const own = counted.filter((value) => value.tag === tag.key);
    const bounds = edges.get(tag.id);
    if (!bounds) return own;
    return bounds.slice(1).map((_, index) => {
      const bin = describeRange(tag, bounds, index + 1);
      return own.find(({ value }) => value === bin.value) ?? { ...bin, counts: nobody };
    });
  });
}
