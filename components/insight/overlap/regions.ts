import { useLocale, useTranslations } from "next-intl";
import type { Overlap } from "@/server/shared/overlap";

/** Users who are in some of the audiences and not in others, by the audiences' positions. */
export interface Region {
  inside: readonly number[];
  outside: readonly number[];
  count: number;
}

export interface OverlapPartProps {
  overlap: Overlap;
  /** Unset for those who may not save audiences. */
  onPick: ((region: Region) => void) | undefined;
}

/** Names are too long for a chart's columns, so each audience goes by a letter. */
export function letterOf(position: number): string {
  return String.fromCharCode(65 + position);
}

/** The users in all of `inside` and in none of the other audiences. */
export function exactRegion({ audiences, regions }: Overlap, inside: readonly number[]): Region {
  return {
    inside,
    outside: [...audiences.keys()].filter((position) => !inside.includes(position)),
    count: regions.find((region) => region.audiences.join() === inside.join())?.count ?? 0,
  };
}

export function useRegionName({ audiences }: Overlap): (region: Region) => string {
  const t = useTranslations("overlap");
  const locale = useLocale();
  const list = (positions: readonly number[], type: Intl.ListFormatType): string =>
    new Intl.ListFormat(locale, { type }).format(
      positions.map((position) => audiences[position]?.name ?? ""),
    );
  return ({ inside, outside }) =>
    outside.length === 0
      ? list(inside, "conjunction")
      : t("butNot", { inside: list(inside, "conjunction"), outside: list(outside, "disjunction") });
}
