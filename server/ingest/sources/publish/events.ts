// New rows add events. Stored events cannot be changed one by one, so when a row changes or goes,
// all the source's events are written again as a new generation, which takes the old one's place.

import { type Batch, hideBatch, withBatch } from "#engine/event-store/batches";
import { keepNames } from "#engine/event-store/names";
import { type Workbench, withWorkbench } from "#engine/layers/workbench";
import { finishByChangingCatalog } from "#kernel/catalog/change";
import type { WriteContext } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import type { Transaction } from "#platform/db/types";
import { type Copy, cellAt, isUnpublished, rowsAt } from "#platform/warehouse/copy-table";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";
import type { Column } from "#shared/origins";
import type { EventsMapping } from "#shared/sources";
import { parseRows, refuseIfAllRejected, surveyNames } from "../../events/import/parse";
import { type EventPlan, planEventColumns } from "../../events/import/plan";
import { codeUsers, writeCoded, writeUsers } from "../../events/import/write";
import { problemOfStandIn } from "../../imports/match-cells";
import { writeNewUsers } from "../../imports/match-new-users";
import { createStagedTable, insertStaged } from "../../imports/staged";
import { publishLayer } from "../../publishing/publish";
import { widenAdded } from "../matching/concerned";
import { giveToUsers } from "./match-copy";
import {
  conventionsOf,
  emptyResult,
  type Result,
  selectDifferences,
  tagSourceOf,
  type Update,
} from "./update";

/** A column's type says whether it holds numbers, so that no update reads it otherwise than the last. */
export function planEvents(columns: readonly Column[], mapping: EventsMapping): EventPlan {
  const names = columns.map(({ name }) => name);
  // A skipped column is copied only if something else reads it.
  const plan = planEventColumns(names, {
    ...mapping,
    skip: mapping.skip.filter((name) => names.includes(name)),
  });
  const properties = plan.properties.map((own) => {
    const isNumber = ["integer", "number"].includes(columns[own.index]?.type ?? "");
    return { ...own, kind: isNumber ? ("number" as const) : ("choice" as const) };
  });
  return { ...plan, properties };
}

function usedBy({ idIndex = 0, time, event, properties }: EventPlan): number[] {
  return [
    idIndex,
    ...[time, event, ...properties].flatMap((own) => (typeof own === "string" ? [] : own.index)),
  ];
}

/** The rows that add events, or nothing if some published event has changed or gone. */
export async function findAdded(
  { warehouse }: Stores,
  copy: Copy,
  mapping: EventsMapping,
  signal: AbortSignal,
): Promise<Sql | undefined> {
  const hasRows = (rows: Sql): Promise<boolean> => warehouse.home.hasRows(rows, { signal });
  if (!(await hasRows(rowsAt(copy, copy.published, isUnpublished(copy))))) {
    return rowsAt(copy, copy.received, isUnpublished(copy));
  }
  const differences = selectDifferences(
    copy,
    join(usedBy(planEvents(copy.columns, mapping)).map(cellAt)),
  );
  if (await hasRows(sql`${differences} WHERE more < 0`)) return undefined;
  return sql`(SELECT * FROM ${differences} ARRAY JOIN range(toUInt64(more)) AS repeat)`;
}

async function stageRows(
  bench: Workbench,
  plan: EventPlan,
  given: Sql,
  { copy, matched }: Update,
): Promise<number> {
  const rows = matched ? await giveToUsers(bench, "given", matched, copy, given) : given;
  const used = usedBy(plan);
  const cells = plan.names.map(
    (_, at) => sql`${used.includes(at) ? sql`ifNull(${cellAt(at)}, '')` : sql`''`} AS s${raw(at)}`,
  );
  const staged = await createStagedTable(bench, plan);
  const numbered = sql`SELECT row_number() OVER () AS row, row AS line, ${problemOfStandIn(matched, raw("user"))} AS shape, ${join(cells)} FROM ${rows}`;
  await bench.run(await insertStaged(bench, { ...plan, hasStoredIds: !!matched }, numbered));
  return bench.countRows(staged);
}

async function write(
  bench: Workbench,
  batch: Batch,
  update: Update,
  mapping: EventsMapping,
): Promise<Result> {
  const { source, copy, definition, isWhole, isContinuous, matched } = update;
  const { stores, catalog, signal, progress } = bench;
  let added = isWhole ? undefined : await findAdded(stores, copy, mapping, signal);
  const plan = planEvents(copy.columns, mapping);
  if (matched) added &&= await widenAdded(bench, matched, copy, added, usedBy(plan));
  const generation = (added && source.generation) ?? batch.number;
  progress(0.3, notice("event.parsing"));
  const rows = await stageRows(bench, plan, added ?? rowsAt(copy, copy.received), update);
  const conventions = conventionsOf(definition.origin);
  const parsed = await parseRows(
    bench,
    plan,
    rows,
    catalog.workspace.timeZone,
    conventions,
    matched,
  );
  const { accepted, rejected } = parsed;
  const empty = emptyResult(update);
  const warnings = [...empty.warnings, ...parsed.reasons];
  if (isWhole) refuseIfAllRejected(parsed);
  const names = await surveyNames(bench);
  const keys = names.map(({ key }) => key);
  const sharing =
    source.generation === null &&
    (await stores.db.eventImport.findFirst({
      where: { removedAt: null, eventKeys: { hasSome: keys } },
    }));
  if (sharing) warnings.push(notice("source.sharesEvents", { name: sharing.fileName }));
  const result = {
    ...empty,
    rows: matched ? empty.rows : rows,
    events: accepted,
    rejected,
    warnings,
  };

  async function commit(transaction: Transaction): Promise<void> {
    await batch.commit(transaction);
    const replaced = added ? [] : source.eventKeys.filter((key) => !keys.includes(key));
    if (!added && source.generation !== null) await hideBatch(transaction, source.generation);
    await keepNames(transaction, [
      ...names,
      ...replaced.map((key) => ({ key, name: key, properties: [] })),
    ]);
    const eventKeys = [...new Set([...source.eventKeys, ...keys])];
    // The rows that a new generation rejects again have been counted before.
    const counted = added || isWhole ? { rejected, warnings } : { rejected: 0, warnings: [] };
    await update.commit(transaction, { ...counted, data: { generation, eventKeys } });
  }
  if (accepted === 0) {
    return finishByChangingCatalog(bench, async (transaction) => {
      await commit(transaction);
      await transaction.workspace.updateMany({ data: { trackedAt: new Date() } });
      return result;
    });
  }

  progress(0.55, notice("import.findingUsers"));
  const users = await codeUsers(bench);
  await writeCoded(bench, raw("events"), batch.number, users, generation);
  const newLayer =
    (await writeNewUsers(bench, matched, batch.number)) ?? (await writeUsers(bench, batch.number));
  progress(0.97, notice("import.publishing"));
  return publishLayer(
    bench,
    { newLayer, replace: false, source: tagSourceOf(update), isContinuous },
    async (transaction, { newUsers }) => {
      await commit(transaction);
      return { ...result, users, newUsers };
    },
  );
}

export function publishEvents(
  context: WriteContext,
  update: Update,
  mapping: EventsMapping,
): Promise<Result> {
  const { stores, signal } = context;
  return withBatch(stores, "import", signal, async (batch) =>
    withWorkbench(context, await stores.catalog.read(), "segment", (bench) =>
      write(bench, batch, update, mapping),
    ),
  );
}
