// Numbers and dates have too many values to compare one by one, so a report groups them.
import Big from "big.js";
import type { CatalogTag } from "#kernel/catalog/catalog";
import { quantilesOf } from "#kernel/catalog/layout";
import { valueKey } from "#kernel/catalog/values";
import type { Stores } from "#kernel/stores";
import {
  ownEdges,
  readHistogram,
  roundDownTo,
  roundWidth,
  showNumber,
} from "#library/tags/histogram";
import type { TgiValue } from "#shared/reports";

const RANGES = 8;
const FEW_VALUES = 12;

/** By tag ID. A tag without edges is not grouped. */
export type Edges = ReadonlyMap<number, readonly Big[]>;

export function isOrdered({ kind }: Pick<CatalogTag, "kind">): boolean {
  return kind === "number" || kind === "date";
}

/**
 * Where one range ends and the next begins, or nothing if the values are few enough to stand alone.
 * Unless the tag has bins, ranges hold roughly equal numbers of users and start on round numbers.
 */
function rangeEdges(tag: CatalogTag): Big[] {
  const own = ownEdges(tag);
  if (own.length > 0) return own;
  if (!isOrdered(tag) || tag.valueCount <= FEW_VALUES) return [];
  const [largest] = tag.layers.toSorted((left, right) => right.layout.users - left.layout.users);
  const { lows = [], prefixes = [] } = largest?.layout ?? {};
  const edges = quantilesOf(largest?.layout);
  // The prefixes end at equal shares of the users.
  const quantiles =
    prefixes.length > 0 ? prefixes.map((last) => edges[lows.indexOf(last + 1)]) : edges.slice(1);
  const stride = Math.ceil((quantiles.length + 1) / RANGES);
  const cuts = quantiles.flatMap((edge, index) =>
    edge !== undefined && (index + 1) % stride === 0 ? [new Big(edge)] : [],
  );

  const decimals = Math.max(...edges.map((edge) => edge.split(".")[1]?.length ?? 0), 0);
  const finest = new Big(`1e-${decimals}`);
  const rounded: Big[] = [];
  for (const [index, cut] of cuts.entries()) {
    const room = cut.minus(cuts[index - 1] ?? edges[0] ?? cut).times(0.2);
    rounded.push(
      tag.kind === "date" ? cut : roundDownTo(cut, roundWidth(room.gt(finest) ? room : finest)),
    );
  }
  return rounded.filter((edge, index) => edge.gt(rounded[index - 1] ?? edges[0] ?? edge));
}

/** A rerun passes the `earlier` run's tags, whose ranges it keeps unless an admin has set bins. */
export function edgesOf(
  tags: readonly CatalogTag[],
  earlier: readonly { key: string; kind: string; edges: readonly string[] }[] = [],
): Edges {
  return new Map(
    tags.flatMap((tag) => {
      const kept = earlier.find(({ key, kind }) => key === tag.key && kind === tag.kind)?.edges;
      const edges =
        kept?.length && ownEdges(tag).length === 0
          ? kept.map((edge) => new Big(edge))
          : rangeEdges(tag);
      return edges.length > 0 ? [[tag.id, edges] as const] : [];
    }),
  );
}

/** The bins of each tag's histogram, with both outer edges, so that no bin is open-ended. */
export async function histogramEdges(
  stores: Stores,
  tags: readonly CatalogTag[],
  signal: AbortSignal | undefined,
): Promise<Edges> {
  const edges = new Map<number, Big[]>();
  for (const tag of tags.filter(isOrdered)) {
    const { bins } = await readHistogram(stores, tag, signal);
    const keys = [...bins.map(({ from }) => from), ...bins.slice(-1).map(({ to }) => to)].flatMap(
      (bound) => valueKey(tag, bound) ?? [],
    );
    if (keys.length > 0)
      edges.set(
        tag.id,
        keys.map((key) => new Big(key)),
      );
  }
  return edges;
}

export function nameRange({ gte, lt }: NonNullable<TgiValue["range"]>): string {
  if (gte === undefined) return `< ${lt}`;
  return lt === undefined ? `≥ ${gte}` : `${gte} to < ${lt}`;
}

/** The range that follows `index` edges. */
export function describeRange(tag: CatalogTag, edges: readonly Big[], index: number): TgiValue {
  const [gte, lt] = [edges[index - 1], edges[index]].map((edge) => edge && showNumber(tag, edge));
  const range = { ...(gte !== undefined && { gte }), ...(lt !== undefined && { lt }) };
  return { tag: tag.key, value: nameRange(range), range };
}
