import type { Catalog, CatalogAudience, CatalogTag } from "../catalog/catalog";
import { countInEngine } from "../estimates/evaluate";
import { whileWaiting } from "../estimates/options";
import { planRules } from "../estimates/plan";
import { resolveRules } from "../rules/resolve";
import { CorralError } from "../shared/errors";
import { notice } from "../shared/notices";
import type { TgiQuery, TgiReport, TgiRow } from "../shared/reports";
import type { Stores } from "../stores";
import { countComputedValues, withComputedValues } from "../tags/computed";
import { selectValueCounts } from "../tags/counts";
import { labelOf } from "../tags/labels";
import { raw } from "../warehouse/sql";
import { type Proportion, ratioInterval } from "./interval";
import { describeRange, rangeEdges } from "./ranges";
import { type CountedValue, selectAll, selectCandidates, selectCountedValues } from "./tgi-sql";

const MOST_VALUES = 100_000;
const DISTINCTIVE_EACH_WAY = 50;

type Figures = Pick<
  TgiRow,
  "count" | "baselineCount" | "share" | "baselineShare" | "tgi" | "low" | "high"
>;

export function tgiFigures(audience: Proportion, baseline: Proportion, both: Proportion): Figures {
  const shareOf = ({ count, size }: Proportion): number | null =>
    size === 0 ? null : count / size;
  const [share, baselineShare] = [shareOf(audience), shareOf(baseline)];
  const counts = { count: audience.count, baselineCount: baseline.count, share, baselineShare };
  if (share === null || !baselineShare) return { ...counts, tgi: null, low: null, high: null };
  const { low, high } = ratioInterval(audience, baseline, both);
  return { ...counts, tgi: (100 * share) / baselineShare, low: 100 * low, high: 100 * high };
}

/** How far the cautious end of the interval is from 100, on a scale where 50 and 200 are equal. */
function distinctiveness({ low, high }: TgiRow): number {
  return Math.max(Math.log((low ?? 0) / 100), Math.log(100 / (high ?? Number.POSITIVE_INFINITY)));
}

function definingTagsOf(catalog: Catalog, audience: CatalogAudience): number[] {
  return [...resolveRules(catalog, [audience.rule.root]).conditions.values()].map(
    ({ tag }) => tag.id,
  );
}

export async function reportTgi(
  stores: Stores,
  query: TgiQuery,
  signal?: AbortSignal,
): Promise<TgiReport> {
  const { warehouse } = stores;
  const options = whileWaiting(signal);
  const catalog = await stores.catalog.read();
  const chosen = [...new Set(query.audiences.map((name) => catalog.requireAudience(name)))];
  const baseline =
    query.baseline === undefined ? undefined : catalog.requireAudience(query.baseline);
  const tags = query.tags?.length
    ? [...new Set(query.tags.map((key) => catalog.requireTag(key)))]
    : catalog.tags.filter(({ state }) => state === "active");
  const isRanking = !query.tags?.length;

  const roots = [...chosen, ...(baseline ? [baseline] : [])].map(({ rule }) => rule.root);
  const { sets, toSet, warnings } = await planRules(stores, catalog, roots, options);
  // The groups counted: each audience, and with a baseline of its own, that and each overlap with it.
  const members = chosen.map(({ rule }) => toSet(rule.root));
  const reference = baseline && toSet(baseline.rule.root);
  const groups = reference
    ? [...members, reference, ...members.map((set) => sets.and([set, reference]))]
    : members;
  const sizes = await countInEngine(warehouse, groups, catalog.workspace.codeEnd, options);
  const baselineSize = baseline ? (sizes[chosen.length] ?? 0) : catalog.workspace.everyone.users;
  const baselineCount = raw(baseline ? `counts[${chosen.length + 1}]` : "everyone");

  const audiences = chosen.map((audience, index) => {
    const size = sizes[index] ?? 0;
    const minimumCount = Math.max(1, Math.min(10, Math.floor(size / 20)));
    return { ...audience, size, minimumCount, definingTags: definingTagsOf(catalog, audience) };
  });
  const edges = new Map(
    (isRanking || query.binned ? tags : [])
      .map((tag) => [tag.id, rangeEdges(tag)] as const)
      .filter(([, own]) => own.length > 0),
  );

  let counted: (CountedValue & { audience?: number })[] = [];
  if (tags.length > 0 && (baselineSize > 0 || !isRanking)) {
    const imported = tags.filter(({ derived }) => !derived);
    const stored =
      imported.length > 0 ? selectValueCounts(warehouse, sets, imported, groups) : undefined;
    const computed = await countComputedValues(stores, catalog, tags, { sets, groups, signal });
    const values = selectCountedValues(
      withComputedValues(stored, tags, computed, groups.length),
      edges,
      groups.length,
    );
    counted = await warehouse.home.rows(
      isRanking
        ? selectCandidates(
            values,
            audiences,
            { count: baselineCount, size: baselineSize },
            DISTINCTIVE_EACH_WAY,
          )
        : selectAll(values, baselineCount, query.top, MOST_VALUES + 1),
      options,
    );
  }
  if (counted.length > MOST_VALUES)
    throw new CorralError("tgi.tooManyRows", { limit: MOST_VALUES });

  const tagsById = new Map(tags.map((tag) => [tag.id, tag]));
  const rows = audiences.flatMap((audience, index) => {
    const toRow = (value: CountedValue, tag: CatalogTag): TgiRow => {
      const group = (position: number): Proportion => ({
        count: value.counts[position] ?? 0,
        size: sizes[position] ?? 0,
      });
      const figures = baseline
        ? tgiFigures(group(index), group(chosen.length), group(chosen.length + 1 + index))
        : tgiFigures(group(index), { count: value.total, size: baselineSize }, group(index));
      return {
        audience: audience.name,
        audienceId: audience.id,
        tag: tag.key,
        ...(value.range < 0
          ? { value: value.label, ...labelOf(tag, value.label) }
          : describeRange(tag, edges.get(tag.id) ?? [], value.range)),
        ...figures,
        defining: audience.definingTags.includes(tag.id),
      };
    };
    const own = counted.flatMap((value) => {
      const tag = tagsById.get(value.tag);
      return tag && (value.audience ?? index + 1) === index + 1 ? [toRow(value, tag)] : [];
    });
    return isRanking
      ? own.sort((left, right) => distinctiveness(right) - distinctiveness(left))
      : own;
  });

  return {
    audiences: audiences.map(({ id, name, size }) => ({ id, name, count: size })),
    baseline: { id: baseline?.id ?? null, name: baseline?.name ?? null, count: baselineSize },
    rows,
    warnings: [
      ...audiences
        .filter(({ size }) => size === 0)
        .map(({ name }) => notice("tgi.emptyAudience", { audience: name })),
      ...(baselineSize === 0 ? [notice("tgi.emptyBaseline")] : []),
      ...warnings,
    ],
  };
}
