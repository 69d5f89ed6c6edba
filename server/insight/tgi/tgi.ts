import type { Stores } from "#kernel/stores";
import { refuseGuardedTags } from "#library/personal/tags";
import { DEFAULT_BASE, type TgiQuery, type TgiReport } from "#shared/reports";
import { countHistograms, countValues } from "./count-values";
import { showValues } from "./personal";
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
  const { base = DEFAULT_BASE, top, binned, histogram } = query;
  const study = await openStudy(stores, query, signal);
  const named = [...new Set(query.tags?.map((key) => study.catalog.requirePlainTag(key)))];
  await refuseGuardedTags(stores, study.catalog, named);
  const isRanking = named.length === 0;
  const tags = isRanking ? await activeTags(study) : named;
  const edges = edgesOf(isRanking || binned ? tags : []);
  const measuring = measureTags(study, tags, edges, true);

  if (isRanking) {
    const frame = { ...study.frame, tags: await measuring };
    const ranking = await rankValues(study, frame, edges, [base]);
    const findings = showValues(stores, study.catalog, ranking.findings);
    return presentRanking(frame, { ...ranking, findings }, base);
  }
  const [measured, values] = await Promise.all([
    measuring,
    histogram ? countHistograms(study, tags, { top }) : countValues(study, tags, edges, { top }),
  ]);
  return presentValues(
    { ...study.frame, tags: measured },
    showValues(stores, study.catalog, values),
    base,
  );
}
