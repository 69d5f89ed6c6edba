import type { Base, Figures, TgiRow } from "#shared/reports";
import { type Proportion, ratioInterval } from "./interval";
import { type Counts, type Frame, type MeasuredValue, positionsOf, sizesFor } from "./measurement";
import { pValue } from "./significance";

function tgiFigures(
  audience: Proportion,
  baseline: Proportion,
  both: Proportion,
  minimumCount: number,
): Figures {
  const shareOf = ({ count, size }: Proportion): number | null =>
    size === 0 ? null : count / size;
  const share = shareOf(audience);
  const baselineShare = shareOf(baseline);
  const expected = baseline.size === 0 ? 0 : (baseline.count * audience.size) / baseline.size;
  const hasRatio = share !== null && !!baselineShare;
  const interval = hasRatio ? ratioInterval(audience, baseline, both) : undefined;
  // A report has thousands of these, and spreading objects together took longer than the sums.
  return {
    count: audience.count,
    baselineCount: baseline.count,
    share,
    baselineShare,
    tgi: hasRatio ? (100 * share) / baselineShare : null,
    low: interval ? 100 * interval.low : null,
    high: interval ? 100 * interval.high : null,
    p: share === null || baselineShare === null ? null : pValue(audience, baseline, both),
    small: Math.max(audience.count, expected) < minimumCount,
  };
}

/** The figures of the audience at a position, for `counts` out of `sizes`. */
export function figuresOf(frame: Frame, audience: number, counts: Counts, sizes: Counts): Figures {
  const [own, baseline, both] = positionsOf(frame, audience);
  const at = (position: number): Proportion => ({
    count: counts[position] ?? 0,
    size: sizes[position] ?? 0,
  });
  return tgiFigures(at(own), at(baseline), at(both), frame.audiences[audience]?.minimumCount ?? 0);
}

export function rowMaker(
  frame: Frame,
  base: Base,
): (audience: number, value: MeasuredValue) => TgiRow {
  const tags = new Map(frame.tags.map((tag) => [tag.key, tag]));
  return (audience, { tag, value, label, range, counts }) => {
    const { id = "", name = "", definingTags } = frame.audiences[audience] ?? {};
    const defining = definingTags?.includes(tag) ?? false;
    const row: TgiRow = Object.assign(
      { audience: name, audienceId: id, tag, value, defining },
      figuresOf(frame, audience, counts, sizesFor(frame, tags.get(tag), base)),
    );
    if (label !== undefined) row.label = label;
    if (range) row.range = range;
    return row;
  };
}
