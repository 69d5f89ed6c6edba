// A tag's history has what was published on each day, and so a survivor's past holds the values of those who were
// merged with them. An undo writes those days again, as they would have been without the links that it takes away.

import { writeChanges } from "#engine/layers/history/changes";
import { addDay, writeWithoutErased } from "#engine/layers/history/upkeep";
import { openWorkbench } from "#engine/layers/workbench";
import type { Catalog, CatalogTag, TagLayer } from "#kernel/catalog/catalog";
import { dropDays, editHistory } from "#kernel/catalog/days";
import { earliestDay, layersAsOf, type Past, shapeOf } from "#kernel/catalog/history";
import { Overtaken } from "#kernel/jobs/overtaken";
import type { Transaction } from "#platform/db/types";
import { notice } from "#shared/notices";
import type { Written } from "./regroup";
import { findParting, openTimeline, type Parting, writeCorrection } from "./timelines";

/** Part of the regrouping's transaction. `before` is what was published until then. */
type Swap = (transaction: Transaction, before: Catalog) => Promise<void>;

async function rewriteDays(parting: Parting, tag: CatalogTag, past: Past): Promise<Swap | []> {
  const { bench } = parting.written;
  const run = bench.quietly();
  const [firstJoined] = parting.joinDays;
  const open = past.days.at(-1);
  if (!open || firstJoined === undefined) return [];
  const earliest = earliestDay(tag, past, open.day);
  const first = Math.max(firstJoined, earliest + 1);
  if (firstJoined >= open.day || first > open.day) return [];

  const timeline = await openTimeline(run, parting, tag, earliest);
  const corrected = new Set([...parting.joinDays, ...timeline.days]);
  const days = [...new Set([...corrected, ...past.days.map(({ day }) => day)])]
    .filter((day) => day >= first && day < open.day)
    .sort((left, right) => left - right);

  const layers = new Map<number, TagLayer | undefined>();
  let correction = await writeCorrection(run, parting, { tag, timeline }, first - 1);
  for (const [index, day] of days.entries()) {
    bench.progress(0.8 + (0.1 * index) / days.length, notice("merge.mendingHistory"));
    const before = [...layersAsOf(tag, day - 1), ...correction];
    if (corrected.has(day))
      correction = await writeCorrection(run, parting, { tag, timeline }, day);
    const after = [...layersAsOf(tag, day), ...correction];
    layers.set(day, await writeChanges(await openWorkbench(run, "segment"), tag, before, after));
  }
  const yesterday = [...open.layers, ...correction];
  layers.set(
    open.day,
    await writeWithoutErased(await openWorkbench(run, "segment"), tag, yesterday),
  );

  return async (transaction, { whole }) => {
    if (whole.tags.find(({ id }) => id === tag.id)?.past?.stamp !== past.stamp)
      throw new Overtaken();
    await dropDays(transaction, { tagId: tag.id, day: { gte: first } });
    await editHistory(transaction, tag.id);
    for (const [day, layer] of layers) {
      const own = { day, shape: shapeOf(tag), isWhole: day === open.day };
      if (layer) await addDay(transaction, bench.catalog, tag, own, layer);
    }
  };
}

/** Today must have been opened in every history, as `tendHistory` does. */
export async function rewritePasts(written: Written): Promise<Swap[]> {
  const { since } = written.regrouping;
  const { tags } = written.bench.catalog.whole;
  if (since === undefined || !tags.some(({ past }) => past)) return [];
  const parting = await findParting(written, since);
  const swaps: (Swap | [])[] = [];
  for (const tag of tags) if (tag.past) swaps.push(await rewriteDays(parting, tag, tag.past));
  return swaps.flat();
}
