// Gathers what an exported file holds.

import type { Stores } from "#kernel/stores";
import { type Base, baseOfSaved, DEFAULT_BASE, type TgiQuery, type View } from "#shared/reports";
import { measureWhole } from "../measure";
import type { Measurement } from "../measurement";
import { presentCrossing, presentRanking, presentValues } from "../present";
import { compareMeasurements } from "../saved/compare";
import { readFinishedReport } from "../saved/read";
import { profileOf, viewMeasurement } from "../saved/view";
import { openStudy } from "../study";
import { reportTgi } from "../tgi";
import type { Contents } from "./tables";

function wholeContents(measurement: Measurement, base: Base): Contents {
  const { tags, ranking, crossing } = measurement;
  const values = tags.flatMap((tag) => profileOf(measurement, tag));
  return {
    ranking: presentRanking(measurement, ranking, base),
    values: presentValues(measurement, values, base),
    crossTab: crossing && presentCrossing(measurement, crossing, base),
  };
}

export async function currentContents(
  stores: Stores,
  query: TgiQuery & { cross?: string[] | undefined },
  signal: AbortSignal,
): Promise<Contents> {
  if (query.tags?.length) return { values: await reportTgi(stores, query, signal) };
  const study = await openStudy(stores, query, signal);
  return wholeContents(
    await measureWhole(study, { cross: query.cross }),
    query.base ?? DEFAULT_BASE,
  );
}

export async function savedContents(
  stores: Stores,
  id: string,
  { against, ...view }: View & { against?: string | undefined },
): Promise<Contents> {
  const { report, measurement } = await readFinishedReport(stores, id);
  const base = view.base ?? baseOfSaved(report.definition);
  const earlier = against === undefined ? undefined : await readFinishedReport(stores, against);
  return {
    ...(view.tags?.length
      ? { values: viewMeasurement(measurement, view, base) }
      : wholeContents(measurement, base)),
    name: report.name,
    comparison: earlier && compareMeasurements(earlier.measurement, measurement, base),
  };
}
