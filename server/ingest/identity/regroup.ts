// Changes who is merged. This writes the grouping, the layer and the copies of events, and `publish.ts` commits them.
import { type Batch, withBatch } from "#engine/event-store/batches";
import { concernedBy } from "#engine/layers/held";
import type { Publication } from "#engine/layers/outcome";
import { type Run, withRunOn } from "#engine/layers/run";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { isCommitted } from "#engine/rules/conditions/event-sql";
import { isMemberAtHome } from "#engine/rules/membership";
import type { Catalog, Layer } from "#kernel/catalog/catalog";
import { shapeOf } from "#kernel/catalog/history";
import { loadCatalog } from "#kernel/catalog/load";
import type { WriteContext } from "#kernel/jobs/context";
import { Overtaken } from "#kernel/jobs/overtaken";
import { type Sql, sql } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";
import { findUnsettled, stampPolicies } from "../publishing/parts/policies";
import { chooseMirror, writeMirrors } from "./events";
import { type NewGrouping, publishedLinks, selectGroups, writeGrouping } from "./grouping";
import { type Fields, fieldsOf, listFields, type Regrouped, writeValues } from "./values";

export interface Regrouping {
  /** The catalog that it was planned on. */
  readonly plannedOn: Catalog;
  /** All the links that there are to be, given those `published`. Unset, only unsettled tags are combined again. */
  readonly links?: (published: Sql, batch: number) => Sql;
  /** If it separates users: the last batch of the earliest merge that it undoes. */
  readonly since?: number;
  /** For a dry run that counts nothing on events. */
  readonly skipsEvents?: boolean;
  /** What a held load is called. */
  readonly name: string;
  readonly quality?: Publication["quality"];
}

/** All that a regrouping has written on one catalog. No reader knows of it yet. */
export interface Written extends Regrouped {
  readonly regrouping: Regrouping;
  readonly bench: Workbench;
  readonly batch: Batch;
  readonly fields: Fields;
  readonly grouping: NewGrouping;
  readonly mirror: number;
}

type Layers = Pick<Publication, "newLayer" | "amendment">;

export function publicationOf({ regrouping, grouping }: Written, layers: Layers): Publication {
  const { name, quality } = regrouping;
  return {
    ...layers,
    absorbed: grouping.absorbed,
    replace: false,
    source: { type: "merge", name },
    quality,
  };
}

/** Loads may come between a plan and its commit, but nothing that takes users away or combines them otherwise. */
function requireSameUsers(then: Catalog, now: Catalog): void {
  const stampOf = (catalog: Catalog): string =>
    JSON.stringify([catalog.workspace.removalsStamp, stampPolicies(catalog)]);
  if (stampOf(then) !== stampOf(now)) throw new Overtaken();
}

function fieldsFor(catalog: Catalog, { links }: Regrouping): Fields {
  return listFields(catalog, links ? undefined : findUnsettled(catalog));
}

async function write(run: Run, batch: Batch, regrouping: Regrouping): Promise<Written> {
  const { catalog } = run;
  const { links, since } = regrouping;
  const published = publishedLinks(run);
  const all = links?.(published, batch.number) ?? sql`SELECT * FROM ${published}`;
  const grouping = await writeGrouping(run, all, findUnsettled(catalog).length > 0);
  const bench = await openWorkbench(run, "segment");
  const fields = fieldsFor(catalog, regrouping);
  const occasion = { batch: batch.number, since };
  const regrouped = await writeValues(bench, fields, grouping, occasion);
  run.progress(0.75, notice("merge.movingEvents"));
  const mirror = await chooseMirror(run, since !== undefined);
  const isDue = isCommitted(catalog.workspace.events);
  if (!regrouping.skipsEvents) await writeMirrors(bench, grouping, { ...occasion, mirror, isDue });
  return { ...regrouped, regrouping, bench, batch, fields, grouping, mirror };
}

/** Writes the regrouping on top of the current catalog, and hands it to `use`. It is removed unless that commits it. */
export function withWritten<Result>(
  context: WriteContext,
  regrouping: Regrouping,
  use: (written: Written) => Promise<Result>,
): Promise<Result> {
  const { stores, signal } = context;
  return withBatch(stores, "import", signal, async (batch) => {
    const catalog = await loadCatalog(stores.db, regrouping.plannedOn);
    requireSameUsers(regrouping.plannedOn, catalog);
    return withRunOn(context, catalog, async (run) => use(await write(run, batch, regrouping)));
  });
}

function stacksOf({ tags, types }: Fields): (readonly Layer[])[] {
  return [...tags, ...types.map(({ type }) => type)].map(({ layers }) => layers);
}

function areAlike(then: Fields, now: Fields): boolean {
  const describe = ({ tags, types }: Fields): string =>
    JSON.stringify([
      tags.map((tag) => [tag.id, tag.multiple, shapeOf(tag)]),
      types.map(({ type }) => type.id),
    ]);
  return describe(then) === describe(now);
}

/**
 * Most of the work is done while tracking goes on. Once that waits, this adds the events that have come meanwhile, and
 * amends the groups that have been loaded. The parts' own values are stored under `batch`.
 */
export async function catchUp(run: Run, written: Written, batch: number): Promise<Layers> {
  const { regrouping, grouping, mirror, newLayer } = written;
  const { catalog, sets, stores } = run;
  const earlier = written.bench.catalog;
  requireSameUsers(earlier, catalog);
  const open = (): Promise<Workbench> => openWorkbench(run.quietly(), "segment");
  const bench = await open();
  const occasion = { batch, since: regrouping.since };
  const isDue = sql`(${isCommitted(catalog.workspace.events)} AND NOT ${isCommitted(earlier.workspace.events)})`;
  if (stampOfEvents(catalog) !== stampOfEvents(earlier))
    await writeMirrors(bench, grouping, { ...occasion, mirror, isDue });

  const fields = fieldsFor(catalog, regrouping);
  if (areAlike(written.fields, fields)) {
    const before = stacksOf(written.fields);
    const loaded = sets.or(
      stacksOf(fields).map((layers, index) => concernedBy(sets, layers, before[index] ?? [])),
    );
    const isOutdated = sql`${isMemberAtHome(stores.warehouse, loaded)} OR code IN (SELECT code FROM withdrawals WHERE ${isDue})`;
    const outdated = await selectGroups(bench, grouping.changes, isOutdated);
    const again = (await bench.hasRows(outdated.changes))
      ? await writeValues(bench, fields, outdated, { ...occasion, beneath: newLayer })
      : undefined;
    if (!again || fieldsOf(again.newLayer).length === fieldsOf(newLayer).length) {
      await written.storeOwn(batch, sql`code NOT IN (SELECT code FROM ${outdated.changes})`);
      await again?.storeOwn(batch);
      return { newLayer, amendment: again && { ...again.newLayer, withdrawals: 0, kept: 0 } };
    }
  }
  // The layer lacks a field, or has one in another shape, which no amendment can mend.
  const whole = await writeValues(await open(), fields, grouping, occasion);
  await whole.storeOwn(batch);
  return { newLayer: whole.newLayer };
}

export function stampOfEvents({ workspace }: Catalog): string {
  return [...workspace.events.names.values()].map(({ revision }) => revision).join();
}
