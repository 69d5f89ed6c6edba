import type { Layer, TagLayer } from "../catalog/catalog";
import { type Bin, binsOf } from "../catalog/layout";
import type { BitmapPiece, PostingsPiece, SetBuilder, SetNode } from "./sets";

export interface LocatedValue {
  readonly ordinal: number;
  readonly users: number;
}

export function touchedBy(sets: SetBuilder, { version, touched }: Layer): SetNode {
  return sets.stored({ version, users: touched });
}

/** Reads layers, oldest first: each overrides the ones before it for the users it touches. */
export function throughLayers<Kind extends Layer>(
  sets: SetBuilder,
  layers: readonly Kind[],
  members: (layer: Kind) => SetNode,
): SetNode {
  // From the newest back, the overridden users stay a small set until the large first layer is reached.
  let overridden: SetNode = sets.nobody;
  const visible: SetNode[] = [];
  for (const layer of layers.toReversed()) {
    visible.push(sets.except(members(layer), overridden));
    overridden = sets.merge([overridden, touchedBy(sets, layer)]);
  }
  return sets.or(visible);
}

function bitmapOf({ version, field }: Layer, { low, high }: Bin): BitmapPiece {
  return { version, field, low, high };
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
  const { version, field, layout } = layer;
  const bins = binsOf(layout);
  const bitmaps: BitmapPiece[] = [];
  const postings: PostingsPiece[] = [];
  for (const { ordinal } of values) {
    const bin = bins.find(({ high }) => ordinal <= high);
    if (bin ? bin.low === bin.high : ordinal <= layout.dense) {
      bitmaps.push({ version, field, low: ordinal, high: ordinal });
    } else {
      postings.push({ version, field, low: bin?.low ?? ordinal, first: ordinal, last: ordinal });
    }
  }
  const users = values.reduce((total, value) => total + value.users, 0);
  return sets.leaf(bitmaps, postings, Math.min(users, layout.users));
}

/**
 * The users with an ordinal from `first` to `last`. The middle is the difference of two prefixes,
 * whole bins come next, and the bins that the ends cut through are read value by value.
 */
export function withOrdinalsBetween(
  sets: SetBuilder,
  layer: TagLayer,
  first: number,
  last: number,
): SetNode {
  const { version, field, layout } = layer;
  if (first > last) return sets.nobody;
  if (first === 1 && last === layout.values) return withAnyValue(sets, layer);

  const allBins = binsOf(layout);
  const usersPerBin = layout.users / allBins.length;
  const prefix = (high: number): SetNode => {
    if (high === 0) return sets.nobody;
    if (high === layout.values) return withAnyValue(sets, layer);
    const bins = allBins.filter((bin) => bin.high <= high).length;
    return sets.leaf([bitmapOf(layer, { low: 1, high })], [], bins * usersPerBin);
  };
  const boundaries = [0, ...layout.prefixes, layout.values].filter(
    (high) => high >= first - 1 && high <= last,
  );
  const [after = 0, upTo = 0] = [boundaries[0], boundaries.at(-1)];

  const rest = allBins.filter(
    ({ low, high }) => high >= first && low <= last && (high <= after || low > upTo),
  );
  const isWhole = ({ low, high }: Bin): boolean => low >= first && high <= last;
  const ends = sets.leaf(
    rest.filter(isWhole).map((bin) => bitmapOf(layer, bin)),
    rest
      .filter((bin) => !isWhole(bin))
      .map(({ low, high }) => ({
        version,
        field,
        low,
        first: Math.max(low, first),
        last: Math.min(high, last),
      })),
    rest.length * usersPerBin,
  );
  return sets.merge([sets.except(prefix(upTo), prefix(after)), ends]);
}
