import type { TgiQuery, TgiReport } from "../shared/reports";
import type { Stores } from "../stores";
import { countHistograms, countValues } from "./count-values";
import { presentRanking, presentValues } from "./present";
import { edgesOf } from "./ranges";
import { rankValues } from "./rank";
import { activeTags, measureTags, openStudy } from "./study";

/** A report on the data as it is now. Nothing is stored. */
export async function reportTgi(
  stores: Stores,
  query: TgiQuery,
  signal?: AbortSignal,
): Promise<TgiReport> {
  const { base = "members", top, binned, histogram } = query;
  const study = await openStudy(stores, query, signal);
  const named = [...new Set(query.tags?.map((key) => study.catalog.requirePlainTag(key)))];
  const isRanking = named.length === 0;
  const tags = isRanking ? activeTags(study) : named;
  const edges = edgesOf(isRanking || binned ? tags : []);
  const frame = { ...study.frame, tags: await measureTags(study, tags, edges, base === "holders") };

  if (isRanking) return presentRanking(frame, await rankValues(study, frame, edges, [base]), base);
  const values = histogram
    ? await countHistograms(study, tags, { top })
    : await countValues(study, tags, edges, { top });
  return presentValues(frame, values, base);
}
