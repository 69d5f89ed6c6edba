import type { Stores } from "#kernel/stores";
import { CorralError } from "#shared/errors";
import {
  type Base,
  baseOfSaved,
  type CrossTab,
  TGI_LIMITS,
  type TgiReport,
  type View,
} from "#shared/reports";
import { foldName } from "#shared/text";
import type { MeasuredTag, MeasuredValue, Measurement } from "../measurement";
import { presentCrossing, presentRanking, presentValues } from "../present";
import { isOrdered } from "../ranges";
import { readFinishedReport } from "./read";

/** A tag's ranges, or its commonest values. A rerun stores more, but only to compare them. */
export function profileOf(
  measurement: Measurement,
  tag: MeasuredTag,
  { top = TGI_LIMITS.profileValues, histogram }: View = {},
): MeasuredValue[] {
  const source = histogram && isOrdered(tag) ? measurement.histograms : measurement.values;
  const own = source.filter((value) => value.tag === tag.key);
  return tag.kind === "choice" ? own.slice(0, Math.min(top, TGI_LIMITS.profileValues)) : own;
}

export function viewMeasurement(measurement: Measurement, view: View, base: Base): TgiReport {
  if (!view.tags?.length) return presentRanking(measurement, measurement.ranking, base);
  const named = view.tags.map((key) => {
    const tag = measurement.tags.find((each) => foldName(each.key) === foldName(key));
    if (!tag) throw new CorralError("report.noSuchTag", { tag: key });
    return tag;
  });
  const tags = [...new Set(named)];
  const values = tags.flatMap((tag) => profileOf(measurement, tag, view));
  return presentValues({ ...measurement, tags }, values, base);
}

export async function viewReport(stores: Stores, id: string, view: View): Promise<TgiReport> {
  const { report, measurement } = await readFinishedReport(stores, id);
  return viewMeasurement(measurement, view, view.base ?? baseOfSaved(report.definition));
}

export async function viewCrossTab(stores: Stores, id: string, base?: Base): Promise<CrossTab> {
  const { report, measurement } = await readFinishedReport(stores, id);
  if (!measurement.crossing) throw new CorralError("report.noCrossTab");
  const chosen = base ?? baseOfSaved(report.definition);
  return presentCrossing(measurement, measurement.crossing, chosen);
}
