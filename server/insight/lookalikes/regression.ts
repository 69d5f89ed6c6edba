// Logistic regression with a ridge penalty, for features that are either present or not.
import { scheduler } from "node:timers/promises";

/** From the strongest down, since each fit starts where the last one ended. */
const PENALTIES = [300, 60, 12, 2.5];
const MOST_PASSES = 40;
/** The fit ends when a pass lowers the loss by less than this, per example. */
const SETTLED = 2e-6;
const STEPS_BETWEEN_PAUSES = 500_000;

export interface Labelled {
  readonly features: readonly number[];
  readonly isPositive: boolean;
}

/** A weight per feature, and last the intercept. */
export type Weights = Float64Array;

export function scoreOf(weights: Weights, features: readonly number[]): number {
  return features.reduce((sum, feature) => sum + (weights[feature] ?? 0), weights.at(-1) ?? 0);
}

/** For each weight, the examples that it applies to. */
function toColumns(examples: readonly Labelled[], weightCount: number): Uint32Array[] {
  const columns = Array.from({ length: weightCount }, (): number[] => []);
  for (const [row, { features }] of examples.entries()) {
    for (const feature of [...features, weightCount - 1]) columns[feature]?.push(row);
  }
  return columns.map((rows) => Uint32Array.from(rows));
}

/**
 * Moves `weights` to the minimum of the log loss plus `penalty` / 2 times their squares, by Newton steps
 * on one weight at a time. A step multiplies the odds of its examples by one factor, so the inner loops need no `exp`.
 */
export async function minimise(
  examples: readonly Labelled[],
  weights: Weights,
  penalty: number,
  signal?: AbortSignal,
): Promise<void> {
  const columns = toColumns(examples, weights.length);
  const positives = columns.map((rows) => rows.filter((row) => examples[row]?.isPositive).length);
  const odds = Float64Array.from(examples, ({ features }) => Math.exp(scoreOf(weights, features)));
  let steps = 0;
  for (let pass = 0, gain = Infinity; pass < MOST_PASSES && gain > SETTLED * odds.length; pass++) {
    gain = 0;
    // The intercept goes first, or the features would have to learn the base rate and unlearn it.
    for (let index = columns.length - 1; index >= 0; index--) {
      const rows = columns[index] as Uint32Array;
      const weight = weights[index] as number;
      const own = index === columns.length - 1 ? 0 : penalty;
      let slope = own * weight - (positives[index] as number);
      let curvature = own + 1e-9;
      for (const row of rows) {
        const miss = 1 / (1 + (odds[row] as number));
        slope += 1 - miss;
        curvature += miss * (1 - miss);
      }
      // A full Newton step can overshoot when the weight is far from its best value.
      const step = Math.max(-1, Math.min(1, -slope / curvature));
      const factor = Math.exp(step);
      for (const row of rows) (odds[row] as number) *= factor;
      weights[index] = weight + step;
      gain -= (slope * step) / 2;

      steps += rows.length;
      if (steps > STEPS_BETWEEN_PAUSES) {
        steps = 0;
        signal?.throwIfAborted();
        await scheduler.yield();
      }
    }
  }
}

function lossOf(examples: readonly Labelled[], weights: Weights): number {
  return examples.reduce((loss, { features, isPositive }) => {
    const score = scoreOf(weights, features);
    return loss + Math.log1p(Math.exp(isPositive ? -score : score));
  }, 0);
}

/** Picks the penalty that does best on a fifth of the examples, then fits all of them with it. */
export async function trainModel(
  examples: readonly Labelled[],
  featureCount: number,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?(fraction: number): void } = {},
): Promise<Weights> {
  const cut = Math.ceil(examples.length * 0.8);
  const fitted = examples.slice(0, cut);
  const checked = examples.slice(cut);
  const weights = new Float64Array(featureCount + 1);
  let best = { loss: Infinity, penalty: 0, weights };
  for (const [index, penalty] of PENALTIES.entries()) {
    await minimise(fitted, weights, penalty, signal);
    onProgress?.((index + 1) / (PENALTIES.length + 1));
    const loss = lossOf(checked, weights);
    if (loss >= best.loss) break;
    best = { loss, penalty, weights: weights.slice() };
  }
  await minimise(examples, best.weights, best.penalty, signal);
  return best.weights;
}
