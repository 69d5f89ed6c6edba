import type { Layer, TagLayer } from "#kernel/catalog/catalog";
import { type Bin, binsOf, rareBinOf } from "#kernel/catalog/layout";
import type { BitmapPiece, PostingsPiece, SetBuilder, SetNode } from "./sets";

export interface LocatedValue {
  readonly ordinal: number;
  readonly users: number;
}

/** Ordinals from `first` to `last`. For one value, `found` is its key. */
export interface Span {
  readonly first: number;
  readonly last: number;
  readonly found: string;
}

/** A merge's layer also touches the parts that it absorbs. It gives them no values, so they are in no result. */
export function touchedBy(sets: SetBuilder, layer: Layer): SetNode {
  const set = sets.stored({ allocation: layer.allocation, users: layer.touched });
  return layer.holdsErased || layer.holdsAbsorbed ? set : sets.asPart(set);
}

function orErased(sets: SetBuilder, layer: Layer, overridden: SetNode): SetNode {
  const left = [
    ...(layer.holdsErased ? [sets.erased] : []),
    ...(layer.holdsAbsorbed ? [sets.absorbed] : []),
  ];
  return left.length > 0 ? sets.merge([overridden, ...left]) : overridden;
}

/** The users for whom the layer does not count: those of the later layers, and the erased. */
export function overriddenIn(sets: SetBuilder, layers: readonly Layer[], layer: Layer): SetNode {
  const later = layers.slice(layers.indexOf(layer) + 1).map((other) => touchedBy(sets, other));
  return orErased(sets, layer, sets.merge(later));
}

export function holdErased(layers: readonly Layer[]): boolean {
  return layers.some(({ holdsErased }) => holdsErased);
}

/** Compaction keeps a tag's own layers about this few. Its past adds one for each day. */
const FEW_LAYERS = 8;

/** Reads layers, oldest first: each overrides the ones before it for the users it touches. */
export function throughLayers<Kind extends Layer>(
  sets: SetBuilder,
  layers: readonly Kind[],
  members: (layer: Kind) => SetNode,
): SetNode {
  // In halves, each layer's users are united a few times, and not once for every layer beneath it.
  if (layers.length > FEW_LAYERS) {
    const [older, newer] = [layers.slice(0, layers.length >> 1), layers.slice(layers.length >> 1)];
    const touched = sets.merge(newer.map((layer) => touchedBy(sets, layer)));
    const left = sets.except(throughLayers(sets, older, members), touched);
    return sets.asPart(sets.or([left, throughLayers(sets, newer, members)]));
  }
  // From the newest back, the overridden users stay a small set until the large first layer is reached.
  let overridden: SetNode = sets.nobody;
  const visible: SetNode[] = [];
  for (const layer of layers.toReversed()) {
    visible.push(sets.except(members(layer), orErased(sets, layer, overridden)));
    overridden = sets.merge([overridden, touchedBy(sets, layer)]);
  }
  return sets.asPart(sets.or(visible));
}

function bitmapOf({ allocation, field }: Layer, { low, high }: Bin): BitmapPiece {
  return { allocation, field, low, high };
}

export function withAnyValue(sets: SetBuilder, layer: TagLayer): SetNode {
  const { users, values } = layer.layout;
  if (users === 0) return sets.nobody;
  if (users === layer.touched) return touchedBy(sets, layer);
  return sets.leaf([bitmapOf(layer, { low: 1, high: values })], [], users);
}

export function withValues(
  sets: SetBuilder,
  layer: TagLayer,
  values: readonly LocatedValue[],
): SetNode {
  const { allocation, field, layout } = layer;
  const bins = binsOf(layout);
  const bitmaps: BitmapPiece[] = [];
  const postings: PostingsPiece[] = [];
  let place = 0;
  for (const ordinal of new Uint32Array(values.map((value) => value.ordinal)).sort()) {
    while (ordinal > (bins[place]?.high ?? ordinal)) place++;
    const bin = bins[place];
    if (bin ? bin.low === bin.high : ordinal <= layout.dense) {
      bitmaps.push({ allocation, field, low: ordinal, high: ordinal });
    } else {
      postings.push({
        allocation,
        field,
        low: bin?.low ?? rareBinOf(ordinal, layout.leastBin),
        first: ordinal,
        last: ordinal,
      });
    }
  }
  const users = values.reduce((total, value) => total + value.users, 0);
  return sets.leaf(bitmaps, postings, Math.min(users, layout.users));
}

/** Whole bins as bitmaps, and the bins that the ends cut through value by value. */
export function withSpan(sets: SetBuilder, layer: TagLayer, first: number, last: number): SetNode {
  const { allocation, field, layout } = layer;
  const allBins = binsOf(layout);
  const bins = first > last ? [] : allBins.filter(({ low, high }) => high >= first && low <= last);
  const isWhole = ({ low, high }: Bin): boolean => low >= first && high <= last;
  return sets.leaf(
    bins.filter(isWhole).map((bin) => bitmapOf(layer, bin)),
    bins
      .filter((bin) => !isWhole(bin))
      .map(({ low, high }) => ({
        allocation,
        field,
        low,
        first: Math.max(low, first),
        last: Math.min(high, last),
      })),
    (bins.length * layout.users) / allBins.length,
  );
}

/** How many bins end at or before the ordinal. Bins hold about equal numbers of users. */
function binsUpTo({ layout }: TagLayer, ordinal: number): number {
  return binsOf(layout).findLastIndex(({ high }) => high <= ordinal) + 1;
}

/** The users with an ordinal up to `last`: the nearest prefix, plus or minus what lies between. */
function withOrdinalsUpTo(sets: SetBuilder, layer: TagLayer, last: number): SetNode {
  const { prefixes, values, users, lows } = layer.layout;
  const below = [0, ...prefixes, values].findLast((high) => high <= last) ?? 0;
  const above = prefixes.find((high) => high > last) ?? values;
  const isNearerAbove = binsUpTo(layer, above) + binsUpTo(layer, below) < 2 * binsUpTo(layer, last);
  const prefix = (high: number): SetNode => {
    if (high === 0) return sets.nobody;
    if (high === values) return withAnyValue(sets, layer);
    const share = binsUpTo(layer, high) / lows.length;
    return sets.leaf([bitmapOf(layer, { low: 1, high })], [], share * users);
  };
  return isNearerAbove
    ? sets.except(prefix(above), withSpan(sets, layer, last + 1, above))
    : sets.or([prefix(below), withSpan(sets, layer, below + 1, last)]);
}

export function withOrdinalsBetween(
  sets: SetBuilder,
  layer: TagLayer,
  first: number,
  last: number,
): SetNode {
  if (first > last) return sets.nobody;
  const { prefixes, values } = layer.layout;
  if (first === 1 && last === values) return withAnyValue(sets, layer);
  return prefixes.some((high) => high >= first && high <= last)
    ? sets.except(withOrdinalsUpTo(sets, layer, last), withOrdinalsUpTo(sets, layer, first - 1))
    : withSpan(sets, layer, first, last);
}
