import type { Base } from "#shared/reports";
import { describeValue, openValues } from "./count-values";
import { findInLists } from "./find";
import {
  type Finding,
  type Frame,
  positionsOf,
  type Ranking,
  sizesFor,
  type Tally,
} from "./measurement";
import type { Edges } from "./ranges";
import { type RankedValue, selectFindings } from "./ranking-sql";
import { sidesOf } from "./significance";
import type { Study } from "./study";

/** Searches every value of the frame's tags, for each audience and on each base, in one scan. */
export async function rankValues(
  study: Study,
  frame: Frame,
  edges: Edges,
  bases: readonly Base[],
): Promise<Ranking> {
  const comparisons = bases.flatMap((base) =>
    frame.audiences.map((measured, audience) => ({ ...measured, audience, base })),
  );
  const searches = comparisons.flatMap(({ audience, base, minimumCount, definingTags }, index) =>
    frame.tags.flatMap((measured) => {
      const positions = positionsOf(frame, audience);
      const sizes = positions.map((position) => sizesFor(frame, measured, base)[position] ?? 0);
      const [own = 0, baseline = 0, both = 0] = sizes;
      const sides = sidesOf(own, baseline, both);
      if (!sides) return [];
      const source = study.catalog.requireTag(measured.key);
      // Defining tags differ by design. Among the others, they would lower the bar for everything.
      const family = 2 * index + Number(definingTags.includes(measured.key));
      const search = { tag: source.id, family, minimumCount, positions, sizes, sides };
      return [{ ...search, source, audience, base }];
    }),
  );
  if (searches.length === 0) return { findings: [], tallies: [] };

  const tags = [...new Set(searches.map(({ source }) => source))];
  const least = Math.min(...frame.audiences.map(({ minimumCount }) => minimumCount));
  const fewestUsers = Math.max(least, study.fewestUsers ?? 0);
  const values = await openValues(study, tags, edges, fewestUsers);
  const rows = await (Array.isArray(values)
    ? findInLists(values, searches, fewestUsers)
    : study.stores.warehouse.home.rows<RankedValue>(
        selectFindings(values, searches),
        study.options,
      ));

  const findings: Finding[] = [];
  const tallies = new Map<number, Tally>();
  for (const row of rows) {
    const search = searches[row.search];
    if (!search) continue;
    const { source, audience, base } = search;
    const searched = { audience, base, tag: source.key };
    tallies.set(row.search, { ...searched, tested: row.tested, findings: row.findings });
    if (row.isListed)
      findings.push({ ...describeValue(source, edges, row), ...searched, q: row.q });
  }
  return { findings, tallies: [...tallies.values()] };
}
