// Gives persons their parts' events. A merge adds copies. An undo cannot pick a part's copies out, so it hides them all
// and writes those that remain again, under a new number.
import { mirrorEvents } from "#engine/event-store/mirror";
import { queryReader } from "#engine/event-store/query-reader";
import { shareCodes } from "#engine/layers/held";
import type { Run } from "#engine/layers/run";
import type { Workbench } from "#engine/layers/workbench";
import { matchesAny } from "#engine/rules/conditions/event-sql";
import { partsTable } from "#platform/warehouse/schema";
import { among, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { findStakes } from "../withdrawals/stakes";
import { findWithdrawingEvents, sharedProperties } from "../withdrawals/withdrawing-events";
import type { NewGrouping } from "./grouping";

interface Occasion {
  readonly batch: number;
  /** As in `writeValues`. */
  readonly since: number | undefined;
  readonly mirror: number;
  /** A test of the events that have not been dealt with yet. */
  readonly isDue: Sql;
}

/** The number that the copies are to carry. */
export async function chooseMirror({ stores, catalog }: Run, isUndoing: boolean): Promise<number> {
  const { grouping } = catalog.workspace;
  if (grouping && !isUndoing) return grouping.mirror;
  const data = { eventBatches: { increment: 1 } };
  return (await stores.db.workspace.update({ where: { id: 1 }, data })).eventBatches;
}

/** An event among the `rows` withdraws consent if it passes any of them. */
async function testsOfWithdrawals(bench: Workbench, rows: Sql): Promise<Sql[]> {
  const stakes = findStakes(bench.catalog);
  const reader = queryReader(bench.catalog);
  // The engine can tell exactly which events a rule excludes. The others withdraw by replacing an earlier answer,
  // by completing a sequence or through a behaviour tag.
  const filters = stakes.events.flatMap(({ node, gives }) =>
    gives || node.type !== "event" ? [] : reader.filter(node),
  );
  const tests = filters.length > 0 ? [matchesAny(filters)] : [];
  const events = stakes.events.filter(({ node, gives }) => gives || node.type !== "event");
  const others = await findWithdrawingEvents(bench, { ...stakes, events });
  if (!others) return tests;
  const named = bench.stores.warehouse.gathered(
    sql`SELECT event, properties FROM ${rows} AND ${others.isNamed}`,
  );
  return [...tests, sql`(${others.isNamed} AND ${await others.testAmong(named)})`];
}

/** An event that withdraws consent, and came while they were merged, becomes each separated part's own. */
async function shareWithdrawals(
  bench: Workbench,
  { changes, concerned }: NewGrouping,
  { batch, since = 0, isDue }: Occasion,
): Promise<void> {
  const { warehouse } = bench.stores;
  const meanwhile = sql`events WHERE code IN (SELECT code FROM ${concerned}) AND mirror = 0 AND batch > ${since}
    AND ${isDue}`;
  const tests = await testsOfWithdrawals(bench, meanwhile);
  if (tests.length === 0) return;
  const withdrawals = warehouse.gathered(
    sql`SELECT code, event, time, properties FROM ${meanwhile} AND (${join(tests, " OR ")})`,
  );
  // A consent rule may count events, so one part's equal ones all stay. Those that several parts have are copied once.
  const numbered = sql`(SELECT *, row_number() OVER (PARTITION BY code, event, time, properties) AS repeat FROM ${withdrawals})`;
  await bench.run(sql`
    INSERT INTO ${warehouse.spread(raw("events"))}
    SELECT ${batch}, 0, receiver, event, time, ${await sharedProperties(bench, withdrawals)}, 0 FROM (
      SELECT DISTINCT others.code AS receiver, event, time, properties, repeat FROM ${numbered} AS withdrawals
      JOIN ${changes} AS own ON withdrawals.code = own.code
      JOIN ${changes} AS others ON own.before = others.before
      WHERE own.person != others.person)`);
}

export async function writeMirrors(
  bench: Workbench,
  grouping: NewGrouping,
  occasion: Occasion,
): Promise<void> {
  const { batch, since, mirror, isDue } = occasion;
  const { events, grouping: published } = bench.catalog.workspace;
  const isAdding = mirror === published?.mirror;
  if (events.names.size === 0) return;
  if (since !== undefined) await shareWithdrawals(bench, grouping, occasion);
  const parts = isAdding
    ? sql`(SELECT code, person FROM ${grouping.changes} WHERE person != before)`
    : partsTable(grouping.absorbed.allocation);
  const absorbed = await shareCodes(
    bench,
    "moved",
    sql`SELECT code FROM ${parts} WHERE code != person`,
  );
  if (!(await bench.hasRows(absorbed))) return;
  // Naming every event lets the index go straight to the users within each.
  const rows = sql`event IN ${among("String", [...events.names.keys()])} AND code IN (SELECT code FROM ${absorbed})
    AND (${isDue} OR batch = ${batch})`;
  await mirrorEvents(bench.stores.warehouse, { rows, parts, batch, mirror }, bench.options);
}
