import { valueKey } from "#kernel/catalog/values";
import { type Notice, notice } from "#shared/notices";
import { TGI_LIMITS } from "#shared/reports";
import { countHistograms, countKeptValues, markRare } from "./count-values";
import { countCrossing } from "./cross-tab";
import type { MeasuredValue, Measurement } from "./measurement";
import { edgesOf, isOrdered } from "./ranges";
import { rankValues } from "./rank";
import { activeTags, measureTags, type Study } from "./study";

const TAGS_PER_STATEMENT = 20;

interface MeasureOptions {
  readonly cross?: readonly string[] | undefined;
  /** The run before. Its findings and ranges are counted again, so that the two can be compared. */
  readonly earlier?: Measurement | undefined;
  progress?(fraction: number, step: Notice): void;
}

/** Everything that a report's page or export shows, on both bases. */
export async function measureWhole(
  study: Study,
  { cross, earlier, progress }: MeasureOptions,
): Promise<Measurement> {
  const tags = await activeTags(study);
  const edges = edgesOf(tags, earlier?.tags);
  const frame = { ...study.frame, tags: await measureTags(study, tags, edges, true) };
  progress?.(0.1, notice("report.ranking"));
  const ranking = await rankValues(study, frame, edges, ["members", "holders"]);

  const values: MeasuredValue[] = [];
  const histograms: MeasuredValue[] = [];
  const withRare = new Set<string>();
  for (let start = 0; start < tags.length; start += TAGS_PER_STATEMENT) {
    progress?.(0.5 + (0.4 * start) / tags.length, notice("report.profiling"));
    const batch = tags.slice(start, start + TAGS_PER_STATEMENT);
    const besides = (earlier?.ranking.findings ?? []).flatMap(({ tag: key, value }) => {
      const tag = batch.find((each) => each.key === key && each.kind === "choice");
      return tag ? [[tag.id, valueKey(tag, value) ?? ""] as const] : [];
    });
    const selection = { top: TGI_LIMITS.profileValues, besides };
    const kept = await countKeptValues(study, batch, edges, selection);
    values.push(...kept.values);
    for (const key of kept.withRare) withRare.add(key);
    histograms.push(...(await countHistograms(study, batch.filter(isOrdered))));
  }

  if (cross) progress?.(0.9, notice("report.crossing"));
  const crossing = cross && (await countCrossing(study, cross));
  return { ...frame, tags: markRare(frame.tags, withRare), ranking, values, histograms, crossing };
}
