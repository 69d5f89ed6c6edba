// How much of an audience a tag is known for. A difference is said once here, not in each of the tag's values.
import { notice } from "#shared/notices";
import type { Coverage } from "#shared/reports";
import { figuresOf } from "./figures";
import { type Frame, positionsOf } from "./measurement";
import { describeShares, isNotable } from "./portrait";

/** The cautious end of the interval, as a ratio of the larger share to the smaller. */
function clearness({ low, high }: Coverage): number {
  return low === null || high === null ? Number.MAX_VALUE : Math.max(low / 100, 100 / high);
}

export function compareCoverage(frame: Frame): Coverage[] {
  return frame.audiences.flatMap(({ id, name, definingTags }, audience) => {
    const isPartial = (holders: readonly number[]): boolean =>
      positionsOf(frame, audience).some((position) => holders[position] !== frame.sizes[position]);
    const tested = frame.tags.flatMap(({ key, name: tag, holders }): Coverage[] => {
      if (!holders || !isPartial(holders) || definingTags.includes(key)) return [];
      const figures = figuresOf(frame, audience, holders, frame.sizes);
      const sentence = notice("tgi.coverage", { tag, ...describeShares(figures) });
      return [{ audience: name, audienceId: id, tag: key, ...figures, sentence }];
    });
    return tested
      .filter((row) => !row.small && isNotable(row, tested.length))
      .sort((left, right) => clearness(right) - clearness(left));
  });
}
