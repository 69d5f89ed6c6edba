// A saved report leaves out the rarest values, and says so wherever they are missing.
import { notice } from "#shared/notices";
import { TGI_LIMITS } from "#shared/reports";
import type { MeasuredTag, Measurement } from "../measurement";

/** Format 1 kept no record, but a tag that has fewer values than it could show has lost some. */
function inferRare(
  tags: readonly MeasuredTag[],
  kept: readonly { tag: string }[],
  most: number,
): MeasuredTag[] {
  const sizes = new Map<string, number>();
  for (const { tag } of kept) sizes.set(tag, (sizes.get(tag) ?? 0) + 1);
  return tags.map((tag) => ({
    lacksRareValues:
      tag.kind === "choice" && (sizes.get(tag.key) ?? 0) < Math.min(most, tag.valueCount),
    ...tag,
  }));
}

export function withRareValuesNoted(measurement: Measurement): Measurement {
  const { audiences, tags, values, crossing, warnings } = measurement;
  const fewest = TGI_LIMITS.fewestUsersSaved;
  const wouldTestRare = audiences.some(({ minimumCount }) => minimumCount < fewest);
  return {
    ...measurement,
    tags: inferRare(tags, values, TGI_LIMITS.profileValues),
    crossing: crossing && {
      ...crossing,
      tags: inferRare(
        crossing.tags,
        [...crossing.down, ...crossing.across],
        TGI_LIMITS.crossValues,
      ),
    },
    warnings: [...warnings, ...(wouldTestRare ? [notice("report.rareUntested", { fewest })] : [])],
  };
}
