// Gives persons their parts' events. A merge adds copies. An undo cannot pick a part's copies out, so it hides them all
// and writes those that remain again, under a new number.
import { mirrorEvents } from "#engine/event-store/mirror";
import { queryReader } from "#engine/event-store/query-reader";
import { shareCodes } from "#engine/layers/held";
import type { Run } from "#engine/layers/run";
import type { Workbench } from "#engine/layers/workbench";
import { matchesAny } from "#engine/rules/conditions/event-sql";
import { partsTable } from "#platform/warehouse/schema";
import { among, raw, type Sql, sql } from "#platform/warehouse/sql";
import { findStakes } from "../withdrawals/stakes";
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

/** An event that withdraws consent, and came while they were merged, becomes each separated part's own. */
async function shareWithdrawals(
  bench: Workbench,
  { changes, concerned }: NewGrouping,
  { batch, since = 0, isDue }: Occasion,
): Promise<void> {
  const { catalog } = bench;
  const { warehouse } = bench.stores;
  const reader = queryReader(catalog);
  const filters = findStakes(catalog).events.flatMap(({ node, gives }) =>
    gives || node.type !== "event" ? [] : reader.filter(node),
  );
  if (filters.length === 0) return;
  const withdrawals = sql`SELECT code, event, time, properties FROM events
    WHERE ${matchesAny(filters)} AND code IN (SELECT code FROM ${concerned}) AND mirror = 0 AND batch > ${since}
      AND ${isDue}`;
  await bench.run(sql`
    INSERT INTO ${warehouse.spread(raw("events"))}
    SELECT DISTINCT ${batch}, 0, others.code, event, time, properties, 0
    FROM ${warehouse.gathered(withdrawals)} AS withdrawals
    JOIN ${changes} AS own ON withdrawals.code = own.code
    JOIN ${changes} AS others ON own.before = others.before
    WHERE own.person != others.person`);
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
