import { z } from "zod";

/** How a tag is kept in its layer's blocks. */
const blockLayoutSchema = z.object({
  /** Slot K has every code's Kth ordinal, or 0. */
  slots: z.int(),
  /** Whether some users have further ordinals, which are listed with their codes. */
  hasRest: z.boolean(),
});
export type BlockLayout = z.infer<typeof blockLayoutSchema>;

/**
 * What was written for one layer. A layer numbers its values from 1: choices from the most common
 * down, everything else in ascending order, so that a range of values is a range of ordinals.
 * An ordinal with no bitmap of its own has postings.
 */
export const layerLayoutSchema = z.object({
  /** The highest ordinal. */
  values: z.int(),
  /** Users who have a value. When that is all the layer's users, no bitmap repeats them. */
  users: z.int(),
  /** Choices: the ordinals up to this one have a bitmap each. */
  dense: z.int(),
  /** Ordered kinds: the first ordinal of each bin. Every bin has a bitmap. */
  lows: z.array(z.int()),
  /** The number that each bin starts with. */
  edges: z.array(z.string()),
  /** Ordinals K, each the last of a bin, for which one bitmap holds ordinals 1 to K. */
  prefixes: z.array(z.int()),
  /** Set for all the tags of an allocation that has blocks. */
  blocks: blockLayoutSchema.optional(),
  /** Choices: a bin of postings has at least this many values. It is 1 unless set. */
  leastBin: z.int().optional(),
  /** Ordered kinds, where the bins are too few to tell: the numbers at which about equal shares of the users start. */
  quantiles: z.array(z.string()).optional(),
  /** Set if the layer keeps only what it changes of its tag's totals. */
  keepsChanges: z.boolean().optional(),
});
export type LayerLayout = z.infer<typeof layerLayoutSchema>;

/** The numbers at which about equal shares of the layer's users start, for grouping its values into ranges. */
export function quantilesOf(layout: LayerLayout | undefined): readonly string[] {
  return layout?.quantiles ?? layout?.edges ?? [];
}

/** One number for a field of an allocation. In SQL it is `toUInt64(version) * 65536 + field`. */
export function addressOf({ allocation, field }: { allocation: number; field: number }): number {
  return allocation * 2 ** 16 + field;
}

export interface Bin {
  readonly low: number;
  readonly high: number;
}

/** Each range of a rule asks for its layers' bins several times. */
const knownBins = new WeakMap<object, readonly Bin[]>();

export function binsOf(layout: Pick<LayerLayout, "lows" | "values">): readonly Bin[] {
  const { lows, values } = layout;
  const bins =
    knownBins.get(layout) ??
    lows.map((low, index) => ({ low, high: (lows[index + 1] ?? values + 1) - 1 }));
  knownBins.set(layout, bins);
  return bins;
}

/** Rare choices share rows of postings. Each doubling of the ordinal has this many bins, so they stay even. */
export const RARE_BINS_PER_DOUBLING = 2 ** 11;

/** The `leastBin` of a layer with few users. A row for each of its values would cost more to read than they do. */
export const WIDE_BIN = 64;

/** The first ordinal of a rare choice's bin. */
export function rareBinOf(ordinal: number, leastBin = 1): number {
  const width = Math.max(leastBin, 2 ** (31 - Math.clz32(ordinal)) / RARE_BINS_PER_DOUBLING);
  return ordinal - (ordinal % width);
}
