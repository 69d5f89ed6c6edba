// The few findings that describe an audience, in plain sentences.
import { type Notice, notice } from "#shared/notices";
import { type Base, type Figures, isOver, type TgiRow } from "#shared/reports";
import { FALSE_DISCOVERY_RATE } from "./significance";

const TRAITS_EACH_WAY = 5;
const TRAITS_OF_A_TAG = 2;
/** Among millions, a TGI of 101 is certain and of no use to anyone. */
const NOTABLE_RATIO = 1.1;

const percentage = new Intl.NumberFormat("en", {
  style: "percent",
  maximumFractionDigits: 1,
  maximumSignificantDigits: 2,
  roundingPriority: "morePrecision",
});

/**
 * A sentence is quoted on its own, so it must not be the one finding in twenty that is chance.
 * It has to pass Bonferroni's stricter correction.
 */
export function isNotable({ low, high, p }: Figures, tested: number): boolean {
  if ((p ?? 1) * tested > FALSE_DISCOVERY_RATE) return false;
  if (low === null || high === null) return true;
  return low >= 100 * NOTABLE_RATIO || high <= 100 / NOTABLE_RATIO;
}

/** From one audience's findings in their order: the over-represented, then the under-represented. */
export function leadingRows(findings: readonly TgiRow[], tested: number): TgiRow[] {
  const notable = findings.filter((row) => !row.defining && isNotable(row, tested));
  return [true, false].flatMap((over) => {
    const rows = notable.filter((row) => isOver(row) === over);
    const placeInTag = (row: TgiRow): number =>
      rows.filter(({ tag }) => tag === row.tag).indexOf(row);
    return rows.filter((row) => placeInTag(row) < TRAITS_OF_A_TAG).slice(0, TRAITS_EACH_WAY);
  });
}

export function describeShares(row: Figures): { share: string; baselineShare: string } {
  return {
    share: percentage.format(row.share ?? 0),
    baselineShare: percentage.format(row.baselineShare ?? 0),
  };
}

export function sentenceOf(row: TgiRow, tagName: string, base: Base): Notice {
  const params = {
    base,
    tag: tagName,
    value: row.label ?? row.value,
    ...describeShares(row),
  };
  if (row.tgi === null) return notice("tgi.traitOnly", params);
  if (isOver(row))
    return notice("tgi.traitOver", { ...params, times: Math.round(row.tgi / 10) / 10 });
  return notice(row.count === 0 ? "tgi.traitAbsent" : "tgi.traitUnder", params);
}
