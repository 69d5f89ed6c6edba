import { deepStrictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { type Baselines, CONTENDERS, type Contender, type Dialect, dialectOf } from "./baselines";
import type { Corral } from "./corral";
import type { PeakMemory } from "./memory";

/** Milliseconds for each round. */
export interface Timings {
  readonly corral: number[];
  readonly baselines: Record<string, number[]>;
  /** For rounds that ran side by side. */
  readonly perSecond?: number;
  /** The peak of this work alone, in place of its whole case's. */
  readonly memory?: PeakMemory;
}

export interface Setting {
  readonly users: number;
  /** Where the generated files are kept. */
  readonly directory: string;
  readonly corral: Corral;
  readonly baselines: Baselines;
}

// Lets one contender's background work end before the next is timed, and stands for a pause between edits.
const SETTLE_MS = 250;

export function noTimings(): Timings {
  return { corral: [], baselines: {} };
}

/** A case may report under several names. */
export function partsOf(
  name: string,
  measured: Timings | Record<string, Timings>,
): [string, Timings][] {
  return Array.isArray(measured.corral) ? [[name, measured as Timings]] : Object.entries(measured);
}

/** Appends the time that `work` takes to `times`. */
export async function timed<Result>(times: number[], work: () => Promise<Result>): Promise<Result> {
  await sleep(SETTLE_MS);
  const start = performance.now();
  const result = await work();
  times.push(performance.now() - start);
  return result;
}

export function timesOf({ baselines }: Timings, name: string): number[] {
  baselines[name] ??= [];
  return baselines[name];
}

/** Runs the statement on each baseline, and hands each answer to `check`. */
export async function race(
  { baselines }: Setting,
  timings: Timings,
  statement: (dialect: Dialect) => string,
  check: (rows: number[][]) => void,
  contenders: readonly Contender[] = CONTENDERS,
): Promise<void> {
  for (const contender of contenders) {
    const text = statement(dialectOf(contender));
    check(await timed(timesOf(timings, contender), () => baselines.numbers(contender, text)));
  }
}

export function equals(expected: unknown): (actual: unknown) => void {
  return (actual) => deepStrictEqual(actual, expected);
}

/** The first round is not counted, so that every contender's data is in memory. */
export async function rounds(
  count: number,
  round: (timings: Timings) => Promise<void>,
): Promise<Timings> {
  await round(noTimings());
  const timings = noTimings();
  for (let done = 0; done < count; done++) await round(timings);
  return timings;
}

/** By nearest rank. */
export function percentile(times: readonly number[], share: number): number {
  const sorted = times.toSorted((left, right) => left - right);
  return sorted[Math.ceil(share * sorted.length) - 1] ?? Number.NaN;
}
