import { percentile, type Timings } from "./measure";
import type { PeakMemory } from "./memory";

interface Figures extends PeakMemory {
  readonly name: string;
  readonly rounds: number;
  readonly corralMs: number;
  readonly corralP95Ms: number;
  readonly corralP99Ms?: number;
  readonly perSecond?: number;
}

interface Comparison extends Figures {
  readonly baseline: string;
  readonly baselineMs: number;
  readonly baselineP95Ms: number;
  readonly ratio: number;
  /** The median of each baseline, the slower one too. */
  readonly baselinesMs: Record<string, number>;
}

function median(times: readonly number[]): number {
  return Number(percentile(times, 0.5).toFixed(2));
}

function p95(times: readonly number[]): number {
  return Number(percentile(times, 0.95).toFixed(2));
}

function shown(ms: number): string {
  return ms < 1000 ? `${ms.toPrecision(3)} ms` : `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`;
}

export class Report {
  /** The cases that have a baseline. */
  readonly results: Comparison[] = [];
  /** The others. */
  readonly timings: Figures[] = [];

  /** Returns the case as one line of text. */
  add(name: string, timings: Timings, peakOfCase: PeakMemory): string {
    const { corral, baselines, perSecond, memory = peakOfCase } = timings;
    const figures = {
      name,
      rounds: corral.length,
      corralMs: median(corral),
      corralP95Ms: p95(corral),
      ...(perSecond && { perSecond, corralP99Ms: Number(percentile(corral, 0.99).toFixed(2)) }),
      ...memory,
    };
    const line = `${name.padEnd(21)}${shown(figures.corralMs).padStart(8)}, P95 ${shown(figures.corralP95Ms).padEnd(9)}`;
    const peak =
      memory.appMb === null ? "" : `app ${memory.appMb} MB, engine ${memory.engineMb} MB`;
    const ranked = Object.entries(baselines).sort(
      ([, left], [, right]) => median(left) - median(right),
    );
    if (ranked[0] === undefined) {
      this.timings.push(figures);
      const rate = figures.corralP99Ms
        ? `P99 ${shown(figures.corralP99Ms)}, ${perSecond} a second; `
        : "";
      return `${line} ${rate}${peak}`;
    }

    const [baseline, times] = ranked[0];
    const ratio = median(times) / figures.corralMs;
    this.results.push({
      ...figures,
      baseline,
      baselineMs: median(times),
      baselineP95Ms: p95(times),
      ratio,
      baselinesMs: Object.fromEntries(ranked.map(([each, own]) => [each, median(own)])),
    });
    const others = ranked.map(([each, own]) => `${each} ${shown(median(own))}`).join(", ");
    return `${line} ratio ${ratio.toFixed(2).padEnd(7)} ${others}; ${peak}`;
  }
}
