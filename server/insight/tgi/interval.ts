import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";

export const Z: number = normalQuantile(0.975, 0, 1);

/** Of `size` users, `count` have the value. */
export interface Proportion {
  readonly count: number;
  readonly size: number;
}

export function wilson({ count, size }: Proportion): { share: number; low: number; high: number } {
  const centre = count + Z ** 2 / 2;
  const margin = Z * Math.sqrt((count * (size - count)) / size + Z ** 2 / 4);
  return {
    share: count / size,
    low: Math.max(0, (centre - margin) / (size + Z ** 2)),
    high: Math.min(1, (centre + margin) / (size + Z ** 2)),
  };
}

/** The users in both groups move both shares together. */
function correlation(audience: Proportion, baseline: Proportion, both: Proportion): number {
  const variance = ({ count, size }: Proportion): number => (count * (size - count)) / size;
  const audienceShare = audience.count / audience.size;
  const baselineShare = baseline.count / baseline.size;
  const covariance =
    both.count * (1 - audienceShare) * (1 - baselineShare) +
    (both.size - both.count) * audienceShare * baselineShare;
  const scale = Math.sqrt(variance(audience) * variance(baseline));
  return scale === 0 ? 0 : Math.min(1, covariance / scale);
}

/**
 * A 95% interval for the ratio of two shares whose groups may overlap, by the method of variance
 * estimates recovery (MOVER-R) on their Wilson intervals. When the baseline's count is zero,
 * only `low` means anything.
 */
export function ratioInterval(
  audience: Proportion,
  baseline: Proportion,
  both: Proportion,
): { low: number; high: number } {
  const top = wilson(audience);
  const bottom = wilson(baseline);
  const rho = correlation(audience, baseline, both);
  const solve = (
    topEnd: number,
    bottomEnd: number,
  ): { root: number; above: number; below: number } => {
    const product =
      top.share * bottom.share - rho * Math.abs((top.share - topEnd) * (bottom.share - bottomEnd));
    const above = topEnd * (2 * top.share - topEnd);
    const below = bottomEnd * (2 * bottom.share - bottomEnd);
    return { root: product + Math.sqrt(Math.max(0, product ** 2 - above * below)), above, below };
  };
  const lower = solve(top.low, bottom.high);
  const upper = solve(top.high, bottom.low);
  const ratio = top.share / bottom.share;
  return {
    low: audience.count === 0 ? 0 : Math.min(ratio, lower.above / lower.root),
    high: Math.max(ratio, upper.root / upper.below),
  };
}
