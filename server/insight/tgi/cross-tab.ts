import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { refuseGuardedTags } from "#library/personal/tags";
import { byPlace } from "#library/tags/order";
import { CorralError } from "#shared/errors";
import {
  type CrossQuery,
  type CrossTab,
  DEFAULT_BASE,
  ruleOfTrait,
  TGI_LIMITS,
  type TgiValue,
  traitOf,
} from "#shared/reports";
import type { RuleNode } from "#shared/rule";
import { countKeptValues, markRare } from "./count-values";
import { baselineOf, type Crossing } from "./measurement";
import { showCrossing } from "./personal";
import { presentCrossing } from "./present";
import { edgesOf } from "./ranges";
import { countInGroups, measureTags, openStudy, type Study } from "./study";

export function crossedTags(catalog: Catalog, keys: readonly string[]): CatalogTag[] {
  const tags = keys.map((key) => catalog.requirePlainTag(key));
  if (new Set(tags).size < tags.length) throw new CorralError("tgi.sameTagTwice");
  return tags;
}

/** Each cell is counted as the rule that names it, so it agrees with the canvas for every kind of tag. */
export async function countCrossing(study: Study, keys: readonly string[]): Promise<Crossing> {
  const tags = crossedTags(study.catalog, keys);
  await refuseGuardedTags(study.stores, study.catalog, tags);
  const edges = edgesOf(tags);
  const selection = { top: TGI_LIMITS.crossValues };
  const { values, withRare } = await countKeptValues(study, tags, edges, selection);
  const [down = [], across = []] = tags.map(({ key }): TgiValue[] => {
    const own = values.filter(({ tag }) => tag === key);
    const commonest = own
      .toSorted(
        (left, right) =>
          baselineOf(study.frame, right.counts) - baselineOf(study.frame, left.counts),
      )
      .slice(0, TGI_LIMITS.crossValues);
    const shown = own.filter((value) => commonest.includes(value));
    return byPlace(shown, ({ place }) => place).map(({ counts, place, ...value }) => value);
  });

  const all = (children: RuleNode[]): RuleNode => ({ type: "and", children });
  // In a tag that starts at zero, a rule finds 0 for the users who have no value.
  const holds = ({ key, startsAtZero }: CatalogTag): RuleNode =>
    startsAtZero ? { type: "all" } : { type: "has", tag: key };
  const [holders = [], ...cells] = await countInGroups(study, [
    all(tags.map(holds)),
    ...down.flatMap((row) =>
      across.map((column) => all([row, column].map(traitOf).map(ruleOfTrait))),
    ),
  ]);
  const measured = await measureTags(study, tags, edges, false);
  return { tags: markRare(measured, withRare), down, across, cells, holders };
}

export async function reportCrossTab(
  stores: Stores,
  query: CrossQuery,
  signal?: AbortSignal,
): Promise<CrossTab> {
  const study = await openStudy(stores, query, signal);
  const crossing = await countCrossing(study, query.cross);
  return presentCrossing(
    { ...study.frame, tags: [] },
    showCrossing(stores, study.catalog, crossing),
    query.base ?? DEFAULT_BASE,
  );
}
