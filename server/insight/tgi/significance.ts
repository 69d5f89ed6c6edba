// Whether two shares differ by more than chance, when their groups may overlap.
import normalCdf from "@stdlib/stats-base-dists-normal-cdf";
import type { Proportion } from "./interval";

/** The share of findings that may be chance. */
export const FALSE_DISCOVERY_RATE = 0.05;

/** A group of `size` users, whose count is `own` × its outright part plus `shared` × the overlap. */
export interface Side {
  readonly size: number;
  readonly own: number;
  readonly shared: number;
}

/**
 * The difference of two shares is a weighted sum over users. Those of positive weight and those of
 * negative weight are two groups that do not overlap, and each is taken at its effective size (Kish).
 * Inside the baseline they are just the audience and the rest. There are none if the groups are the same.
 */
export function sidesOf(
  audience: number,
  baseline: number,
  both: number,
): [Side, Side] | undefined {
  if (audience === 0 || baseline === 0 || both === Math.max(audience, baseline)) return undefined;
  const side = (size: number, other: number): Side => {
    const shared = Math.max(0, 1 - size / other);
    const weight = size - both + shared * both;
    const scale = weight / (size - both + shared ** 2 * both);
    return { size: weight * scale, own: scale, shared: shared * scale };
  };
  return [side(audience, baseline), side(baseline, audience)];
}

/**
 * The G-test of the two sides, with a continuity correction. A search of millions of values lives in
 * the far tail, where this stays close to Fisher's exact test and a z-test is out by orders of magnitude.
 */
export function pValue(audience: Proportion, baseline: Proportion, both: Proportion): number {
  const sides = sidesOf(audience.size, baseline.size, both.size);
  return sides ? pValueOfSides(sides, audience.count, baseline.count, both.count) : 1;
}

function term(expected: number, by: number): number {
  return (expected + by) * Math.log1p(by / expected);
}

/** As `pValue`, for the counts of one of many values. */
export function pValueOfSides(
  [first, second]: readonly [Side, Side],
  audience: number,
  baseline: number,
  both: number,
): number {
  const observed = first.own * (audience - both) + first.shared * both;
  const others = second.own * (baseline - both) + second.shared * both;
  const pooled = (observed + others) / (first.size + second.size);
  const excess = observed - first.size * pooled;
  if (Math.abs(excess) <= 0.5) return 1;

  const gap = excess - Math.sign(excess) / 2;
  const half =
    term(first.size * pooled, gap) +
    term(first.size * (1 - pooled), -gap) +
    term(second.size * pooled, -gap) +
    term(second.size * (1 - pooled), gap);
  return 2 * normalCdf(-Math.sqrt(Math.max(0, 2 * half)), 0, 1);
}
