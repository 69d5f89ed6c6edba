import { z } from "zod";
import { findHoldoutsBehind, holdoutsToKeep } from "#activation/snapshots/holdouts";
import { withRun } from "#engine/layers/run";
import { allOf } from "#engine/rules/conditions/event-sql";
import type { Actor } from "#kernel/actor/actor";
import type { Catalog } from "#kernel/catalog/catalog";
import { finishByChangingCatalog } from "#kernel/catalog/change";
import { namedBy, originIdsBehind } from "#kernel/catalog/uses";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { countVersion } from "#library/audiences/save";
import { finishBySavingMembers } from "#library/audiences/save-members";
import { findTarget, writeVersion } from "#library/audiences/write-version";
import { sql } from "#platform/warehouse/sql";
import { type Cell, type CellSaving, cellSavingSchema } from "#shared/analyses";
import { CorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import { firstStepOf, ruleOfCell } from "./cell-rule";
import { passesThrough, selectPaths } from "./paths";
import { narrow, openAnalysis } from "./series";

/** No rule can say "the very next event", so a path's users are stored as they are now. */
async function savePath(
  context: JobContext,
  { name, series }: CellSaving,
  { query, nodes }: Extract<Cell, { type: "paths" }>,
): Promise<unknown> {
  if (nodes.some(({ step }) => step > query.steps)) throw new CorralError("analysis.noSuchCell");
  const analysis = await openAnalysis(context.stores, query, query, context.signal, {
    only: series,
  });
  const { catalog } = analysis;
  const rules = narrow(catalog, query, query, series).nodes.map((root) => ({
    version: 1 as const,
    root,
  }));
  return finishBySavingMembers(context, {
    name,
    expectedVersion: 0,
    tagIds: originIdsBehind(catalog, namedBy(catalog, rules)),
    holdoutIds: holdoutsToKeep(await withRun(context, (run) => findHoldoutsBehind(run, rules))),
    origin: { type: "path", event: query.event, direction: query.direction },
    choose: (sets) =>
      sets.fromEvents({
        key: context.jobId,
        select: (codes) =>
          sql`SELECT code FROM (${selectPaths(analysis, query, codes)}) WHERE ${allOf(nodes.map(passesThrough))}`,
      }),
    extra: {},
  });
}

export const saveCellJob = defineJob({
  kind: "save-cell",
  lane: "interactive",
  scope: "audiences:write",
  input: cellSavingSchema.extend({ builtOn: z.array(z.string()) }),
  async run(context, saving): Promise<unknown> {
    const { stores, actor } = context;
    const { name, series, cell } = saving;
    context.progress(0, notice("analysis.saving"));
    if (cell.type === "paths") return savePath(context, saving, cell);
    const root = ruleOfCell(await stores.catalog.read(), cell, series);
    const content = { rule: { version: 1 as const, root } };
    const counted = await countVersion(stores, { name, expectedVersion: 0, content });
    return finishByChangingCatalog(context, async (transaction) => ({
      ...(await writeVersion(transaction, actor, counted)),
      count: counted.count,
    }));
  },
});

/** A series that the analysis does not have would save other users than the cell showed. */
async function isShown(
  stores: Stores,
  catalog: Catalog,
  { cell, series }: CellSaving,
): Promise<boolean> {
  const { audiences, breakdown } = cell.query;
  const idOf = (name: string): string => catalog.requireAudience(name).id;
  const isOfAudience =
    series.audience === null
      ? audiences.length === 0
      : audiences.map(idOf).includes(idOf(series.audience));
  if (!isOfAudience) return false;
  if (series.value !== undefined) return breakdown !== undefined;
  if (!breakdown) return true;
  // A property that none of the events has leaves the series whole.
  const analysis = await openAnalysis(stores, cell.query, firstStepOf(cell), undefined);
  return analysis.series.some(({ value }) => value === undefined);
}

export async function startSavingCell(
  stores: Stores,
  actor: Actor,
  saving: CellSaving,
): Promise<{ jobId: string }> {
  const catalog = await stores.catalog.read();
  const { name, series } = saving;
  findTarget(catalog, { name, expectedVersion: 0 });
  if (!(await isShown(stores, catalog, saving))) throw new CorralError("analysis.noSuchCell");
  const builtOn = series.audience === null ? [] : [catalog.requireAudience(series.audience).id];
  return startJob(stores, actor, saveCellJob, { ...saving, builtOn }, name);
}
