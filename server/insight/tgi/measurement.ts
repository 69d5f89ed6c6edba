// What a report counted. Figures are worked out from it when they are shown, and a saved report stores it.
import type { Notice } from "#shared/notices";
import type { Base, DataVersion, ReportTag, TgiValue } from "#shared/reports";

/** In everyone, then in each audience, and with a baseline of its own, in that and in each overlap with it. */
export type Counts = readonly number[];

interface MeasuredAudience {
  readonly id: string;
  readonly name: string;
  readonly version: number;
  /** Of its rule, and of those that the rule reaches. */
  readonly fingerprint: string;
  readonly minimumCount: number;
  readonly definingTags: readonly string[];
}

export interface MeasuredTag extends ReportTag {
  /** The IDs of the tags that it is built on, and its own. */
  readonly builtOn: readonly number[];
  /** Where its ranges meet, which a rerun keeps so that the runs can be compared. */
  readonly edges: readonly string[];
  /** Those who have the tag, if they were counted. */
  readonly holders?: Counts | undefined;
  /** Whether values that would be shown were too rare to save. Format 1 did not record it. */
  readonly lacksRareValues?: boolean;
}

export interface Frame {
  readonly dataVersion: DataVersion;
  readonly audiences: readonly MeasuredAudience[];
  readonly baseline: Pick<MeasuredAudience, "id" | "name" | "fingerprint"> | null;
  readonly within: readonly TgiValue[];
  readonly sizes: Counts;
  readonly tags: readonly MeasuredTag[];
  readonly warnings: readonly Notice[];
}

export interface MeasuredValue extends TgiValue {
  readonly counts: Counts;
  /** In its tag's order. The values themselves stay commonest first, so that a list can be cut. */
  readonly place?: number | undefined;
}

interface Searched {
  /** A position in `audiences`. */
  readonly audience: number;
  readonly base: Base;
  readonly tag: string;
}

export interface Finding extends MeasuredValue, Omit<Searched, "tag"> {
  readonly q: number;
}

export interface Tally extends Searched {
  readonly tested: number;
  readonly findings: number;
}

export interface Ranking {
  /** Most distinctive first. */
  readonly findings: readonly Finding[];
  readonly tallies: readonly Tally[];
}

export interface Crossing {
  readonly tags: readonly MeasuredTag[];
  readonly down: readonly TgiValue[];
  readonly across: readonly TgiValue[];
  /** Row by row. */
  readonly cells: readonly Counts[];
  /** Those who have both tags. */
  readonly holders: Counts;
}

/** All that a saved report holds. It is stored as JSON, so a later release may only add optional fields. */
export interface Measurement extends Frame {
  readonly ranking: Ranking;
  readonly values: readonly MeasuredValue[];
  readonly histograms: readonly MeasuredValue[];
  readonly crossing?: Crossing | undefined;
}

/** Where an audience, the baseline and their overlap are in `Counts`. */
export function positionsOf(
  { audiences, baseline }: Pick<Frame, "audiences" | "baseline">,
  audience: number,
): [audience: number, baseline: number, both: number] {
  const own = 1 + audience;
  return baseline ? [own, audiences.length + 1, audiences.length + 1 + own] : [own, 0, own];
}

export function baselineOf(frame: Pick<Frame, "audiences" | "baseline">, counts: Counts): number {
  return counts[positionsOf(frame, 0)[1]] ?? 0;
}

/** What the shares of a tag's values are shares of. */
export function sizesFor({ sizes }: Frame, tag: MeasuredTag | undefined, base: Base): Counts {
  return base === "holders" ? (tag?.holders ?? []) : sizes;
}
