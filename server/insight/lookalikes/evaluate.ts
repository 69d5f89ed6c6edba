// How well a model does on users that it has not seen.

import sortedIndex from "es-toolkit/compat/sortedIndex";
import sortedLastIndex from "es-toolkit/compat/sortedLastIndex";
import type { CurvePoint, ModelReport } from "#shared/lookalikes";
import { Z } from "../tgi/interval";

const CURVE_POINTS = 40;
/** A point that rests on fewer sampled candidates would be mostly noise. */
const FEWEST_CANDIDATES = 50;

/** For a score, the share of `scores` above it, with ties counting half. */
function shareAbove(scores: readonly number[]): (score: number) => number {
  const sorted = Float64Array.from(scores).sort();
  return (score) =>
    1 - (sortedIndex(sorted, score) + sortedLastIndex(sorted, score)) / 2 / sorted.length;
}

/** The chance that a positive outscores a negative, with Hanley and McNeil's 95% interval. */
export function measureAuc(
  positives: readonly number[],
  negatives: readonly number[],
): Pick<ModelReport, "auc" | "aucLow" | "aucHigh" | "betterThanChance"> {
  const above = shareAbove(positives);
  const auc = negatives.reduce((sum, score) => sum + above(score), 0) / negatives.length;
  const variance =
    (auc * (1 - auc) +
      (positives.length - 1) * (auc / (2 - auc) - auc ** 2) +
      (negatives.length - 1) * ((2 * auc ** 2) / (1 + auc) - auc ** 2)) /
    (positives.length * negatives.length);
  const margin = Z * Math.sqrt(Math.max(0, variance));
  const aucLow = Math.max(0, auc - margin);
  const aucHigh = Math.min(1, auc + margin);
  return { auc, aucLow, aucHigh, betterThanChance: aucLow > 0.5 };
}

/** The scores of some of a group's users, and how many it has in all. */
interface Scored {
  readonly scores: readonly number[];
  readonly size: number;
}

/** Each size sets a threshold among the candidates. Precision and recall are those of all users above it. */
export function drawCurve(seed: Scored, others: Scored, candidates: Scored): CurvePoint[] {
  const ranked = candidates.scores.toSorted((left, right) => right - left);
  const fewest = Math.min(FEWEST_CANDIDATES, ranked.length);
  const ranks = Array.from({ length: CURVE_POINTS }, (_, point) =>
    Math.round(fewest * (ranked.length / fewest) ** (point / (CURVE_POINTS - 1))),
  );
  const baseRate = seed.size / (seed.size + others.size);
  return [...new Set(ranks)].map((rank) => {
    const isAll = rank === others.scores.length && candidates.size === others.size;
    const threshold = isAll ? -Infinity : (ranked[rank - 1] as number);
    // An audience takes only some of the candidates who tie at its edge, and so that share of any group.
    const first = ranked.indexOf(threshold);
    const taken = (rank - first) / (ranked.lastIndexOf(threshold) + 1 - first);
    const reached = ({ scores, size }: Scored): number =>
      (size / scores.length) *
      scores.reduce(
        (sum, score) => sum + (score > threshold ? 1 : score === threshold ? taken : 0),
        0,
      );
    const hits = reached(seed);
    const misses = reached(others);
    const precision = hits + misses === 0 ? baseRate : hits / (hits + misses);
    const size = Math.round((candidates.size * rank) / ranked.length);
    return { size, recall: hits / seed.size, precision, lift: precision / baseRate };
  });
}
