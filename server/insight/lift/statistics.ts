import chiSquareCdf from "@stdlib/stats-base-dists-chisquare-cdf";
import normalCdf from "@stdlib/stats-base-dists-normal-cdf";
import tCdf from "@stdlib/stats-base-dists-t-cdf";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import adjust from "@stdlib/stats-padjust";
import { sum, sumBy } from "es-toolkit";
import type { Comparison, LiftGroup } from "#shared/lift";
import { type Proportion, ratioInterval, wilson } from "../tgi/interval";
import { pValue } from "../tgi/significance";

/** A group's outcome. */
export interface Sample extends Omit<LiftGroup, "rate"> {
  /** For numbers: the sum of their squared distances from the mean. */
  readonly squares?: number | undefined;
}

type Inference = Pick<Comparison, "low" | "high" | "p" | "liftLow" | "liftHigh">;

const UNKNOWN: Inference = { low: null, high: null, p: null, liftLow: null, liftHigh: null };

/** With fewer expected in a cell of the table, the z-test finds effects that are not there. */
const FEWEST_EXPECTED_FOR_Z = 20;
const NOBODY: Proportion = { count: 0, size: 0 };

/** Newcombe's interval from the two Wilson intervals, and the pooled z-test or else the G-test. */
function inferFromRates(treatment: Proportion, control: Proportion): Inference {
  const first = wilson(treatment);
  const second = wilson(control);
  const difference = first.share - second.share;
  const pooled = (treatment.count + control.count) / (treatment.size + control.size);
  const error = Math.sqrt(pooled * (1 - pooled) * (1 / treatment.size + 1 / control.size));
  const ratio = control.count > 0 && ratioInterval(treatment, control, NOBODY);
  const fewestExpected = Math.min(pooled, 1 - pooled) * Math.min(treatment.size, control.size);
  return {
    low: difference - Math.hypot(first.share - first.low, second.high - second.share),
    high: difference + Math.hypot(first.high - first.share, second.share - second.low),
    p:
      fewestExpected < FEWEST_EXPECTED_FOR_Z
        ? pValue(treatment, control, NOBODY)
        : 2 * normalCdf(-Math.abs(difference) / error, 0, 1),
    liftLow: ratio ? ratio.low - 1 : null,
    liftHigh: ratio ? ratio.high - 1 : null,
  };
}

/**
 * Each mean's variance, by Welch or by Student, whichever gives the larger sum. A small holdout that
 * happens to miss the few large spenders looks both low and steady, and Welch alone would call that lift.
 */
function cautiousVariances(
  treatment: Sample,
  control: Sample,
): [treatment: number, control: number, freedom: number] {
  const own = ({ size, squares = 0 }: Sample): number => squares / (size - 1) / size;
  const first = own(treatment);
  const second = own(control);
  const freedom = treatment.size + control.size - 2;
  const pooled = ((treatment.squares ?? 0) + (control.squares ?? 0)) / freedom;
  if (pooled / treatment.size + pooled / control.size > first + second) {
    return [pooled / treatment.size, pooled / control.size, freedom];
  }
  const spread = first ** 2 / (treatment.size - 1) + second ** 2 / (control.size - 1);
  return [first, second, (first + second) ** 2 / spread];
}

/** A t-test, and Fieller's interval for the ratio. */
function inferFromMeans(treatment: Sample, control: Sample): Inference {
  if (treatment.size < 2 || control.size < 2) return UNKNOWN;
  const [ofTreatment, ofControl, freedom] = cautiousVariances(treatment, control);
  const first = { mean: treatment.total / treatment.size, variance: ofTreatment };
  const second = { mean: control.total / control.size, variance: ofControl };
  const variance = ofTreatment + ofControl;
  if (variance === 0) return UNKNOWN;

  const critical = tQuantile(0.975, freedom);
  const difference = first.mean - second.mean;
  const error = Math.sqrt(variance);
  // The ratio has no bounded interval while the control's mean could be zero.
  const bottom = second.mean ** 2 - critical ** 2 * second.variance;
  const reach = critical * Math.sqrt(first.variance * bottom + second.variance * first.mean ** 2);
  const liftAt = (side: number): number | null =>
    second.mean > 0 && bottom > 0 ? (first.mean * second.mean + side * reach) / bottom - 1 : null;
  return {
    low: difference - critical * error,
    high: difference + critical * error,
    p: 2 * tCdf(-Math.abs(difference) / error, freedom),
    liftLow: liftAt(-1),
    liftHigh: liftAt(1),
  };
}

export function compare(treatment: Sample, control: Sample): Comparison {
  const toGroup = ({ size, converted, total }: Sample): LiftGroup => ({
    size,
    converted,
    total,
    rate: size === 0 ? null : total / size,
  });
  const groups = { treatment: toGroup(treatment), control: toGroup(control) };
  const rate = groups.treatment.rate;
  const controlRate = groups.control.rate;
  if (rate === null || controlRate === null) {
    return { ...groups, ...UNKNOWN, difference: null, lift: null, incremental: null };
  }
  const difference = rate - controlRate;
  const proportionOf = ({ converted, size }: Sample): Proportion => ({ count: converted, size });
  return {
    ...groups,
    difference,
    lift: controlRate > 0 ? difference / controlRate : null,
    incremental: difference * treatment.size,
    ...(treatment.squares === undefined
      ? inferFromRates(proportionOf(treatment), proportionOf(control))
      : inferFromMeans(treatment, control)),
  };
}

/** The waves as one sample with the given weights, at its effective size (Kish). */
function blend(waves: readonly Sample[], weights: readonly number[]): Sample {
  const sum = (term: (wave: Sample) => number, power = 1): number =>
    waves.reduce((all, wave, index) => {
      const weight = weights[index] ?? 0;
      return weight > 0 ? all + (weight / wave.size) ** power * term(wave) : all;
    }, 0);
  const whole = sum(({ size }) => size);
  if (whole === 0) return { size: 0, converted: 0, total: 0 };
  const scale = whole / sum(({ size }) => size, 2);
  const mean = sum(({ total }) => total) / whole;
  const spread = sum(({ size, total, squares = 0 }) => squares + size * (total / size - mean) ** 2);
  return {
    size: scale * whole,
    converted: Math.min(scale * whole, scale * sum(({ converted }) => converted)),
    total: scale * whole * mean,
    squares: waves[0]?.squares === undefined ? undefined : scale * spread,
  };
}

/** Both groups' rates are taken over the same mix of waves, by Mantel and Haenszel's weights. Their counts stay as counted. */
export function compareWaves(treatment: readonly Sample[], control: readonly Sample[]): Comparison {
  if (treatment.length === 1) return compare(treatment[0] as Sample, control[0] as Sample);
  const weights = treatment.map(
    ({ size }, index) => 1 / (1 / size + 1 / (control[index]?.size ?? 0)),
  );
  const blended = compare(blend(treatment, weights), blend(control, weights));
  const counted = (waves: readonly Sample[], { rate }: LiftGroup): LiftGroup => {
    const all = (field: "size" | "converted" | "total"): number =>
      sumBy(waves, (wave) => wave[field]);
    return { size: all("size"), converted: all("converted"), total: all("total"), rate };
  };
  const treated = counted(treatment, blended.treatment);
  return {
    ...blended,
    treatment: treated,
    control: counted(control, blended.control),
    incremental: blended.difference === null ? null : blended.difference * treated.size,
  };
}

/** By Holm's method, since among a dozen rows one will often look significant by chance. */
export function withAdjustedP<Row extends Comparison>(
  rows: readonly Row[],
): (Row & { adjustedP: number | null })[] {
  const tested = rows.filter(({ p }) => p !== null);
  const values = tested.map(({ p }) => p ?? 1);
  const adjusted = tested.length > 1 ? adjust(values, "holm") : values;
  return rows.map((row) => ({ ...row, adjustedP: adjusted[tested.indexOf(row)] ?? null }));
}

/** The chance of sizes at least this far from a split by `weights`, by Pearson's chi-squared test. */
export function fitOfSplit(sizes: readonly number[], weights: readonly number[]): number {
  const expected = weights.map((weight) => (weight * sum(sizes)) / sum(weights));
  const terms = expected.flatMap((size, index) =>
    size > 0 ? ((sizes[index] ?? 0) - size) ** 2 / size : [],
  );
  return terms.length < 2 ? 1 : 1 - chiSquareCdf(sum(terms), terms.length - 1);
}
