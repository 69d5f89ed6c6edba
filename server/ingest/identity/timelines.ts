// What the users whom an undo separates would have had on each past day, had they not been merged.

import { createAssignments } from "#engine/layers/assignments";
import { ASSIGNMENT_COLUMNS, copyHeld, isListedIn, shareCodes } from "#engine/layers/held";
import { writeDayLayer } from "#engine/layers/history/changes";
import type { Run } from "#engine/layers/run";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { replayLinks } from "#engine/persons/forest";
import { dayOf } from "#engine/rules/conditions/event-sql";
import type { CatalogTag, TagLayer } from "#kernel/catalog/catalog";
import { layersAsOf } from "#kernel/catalog/history";
import { insertNumbers } from "#platform/warehouse/numbers";
import { linksTable } from "#platform/warehouse/schema";
import { array, raw, type Sql, sql } from "#platform/warehouse/sql";
import { isWorkedOut } from "#shared/tags";
import { today } from "#shared/values";
import { createOwnTable, storedOwn } from "../publishing/parts/own-table";
import { policyOfTag } from "../publishing/parts/policies";
import { writeCombined } from "../publishing/parts/write-combined";
import { publishedLinks } from "./grouping";
import type { Written } from "./regroup";

const FIELD = 1;

export interface Parting {
  readonly written: Written;
  /** Each `code` whose group changes, with the first `day` whose closing values may be somebody else's. */
  readonly joined: Sql;
  /** Those days, in order. */
  readonly joinDays: readonly number[];
  /** The days on which their links were made. */
  readonly linkDays: readonly number[];
  /** By day, the batch of its last merge. */
  readonly lastBatches: ReadonlyMap<number, number>;
}

/** The users' true values, for one tag. */
interface Timeline {
  /** The days on which they may have changed. */
  readonly days: readonly number[];
  /** Adds those of the day's end to the bench's `assignments`. */
  assign(bench: Workbench, assignments: Sql, day: number): Promise<void>;
}

export async function findParting(written: Written, since: number): Promise<Parting> {
  const { bench, grouping } = written;
  const merges = await bench.stores.db.merge.findMany({
    select: { batch: true, lastBatch: true, createdAt: true },
    orderBy: { batch: "asc" },
  });
  const { timeZone } = bench.catalog.workspace;
  const lastBatches = new Map(merges.map((own) => [today(own.createdAt, timeZone), own.batch]));
  const earliest = merges.find(({ lastBatch }) => lastBatch >= since)?.batch ?? 0;
  const [days, batches] = [[...lastBatches.keys()], [...lastBatches.values()]];
  const dayOfMerge = (batch: Sql): Sql =>
    sql`${array("Int32", days)}[arrayFirstIndex(last -> last >= ${batch}, ${array("UInt32", batches)})]`;
  const joined = await bench.createTable("joined", sql`code UInt32, day Int32`, "code");
  await bench.run(sql`
    INSERT INTO ${joined}
    SELECT code, ${dayOfMerge(raw("first"))} FROM (
      SELECT end AS code, greatest(min(batch), ${earliest}) AS first
      FROM (SELECT batch, arrayJoin([code, target]) AS end FROM ${publishedLinks(bench)} WHERE NOT isUndone)
      WHERE end IN (SELECT code FROM ${grouping.changes}) GROUP BY end)`);
  async function daysIn(rows: Sql): Promise<number[]> {
    const select = sql`SELECT DISTINCT day FROM ${rows} ORDER BY day`;
    return (await bench.rows<{ day: number }>(select)).map(({ day }) => day);
  }
  const links = sql`(SELECT ${dayOfMerge(raw("batch"))} AS day FROM ${linksTable(grouping.absorbed.allocation)}
    WHERE code IN (SELECT code FROM ${joined}))`;
  const [joinDays, linkDays] = [await daysIn(joined), await daysIn(links)];
  return { written, joined, joinDays, linkDays, lastBatches };
}

/** Each `code` that had joined by the end of the day, with the `person` that the remaining links gave it then. */
async function writeParts(bench: Workbench, parting: Parting, day: number): Promise<Sql> {
  const { written, joined, lastBatches } = parting;
  const { home } = bench.stores.warehouse;
  const lastBatch = [...lastBatches].findLast(([own]) => own <= day)?.[1] ?? 0;
  const links = sql`${linksTable(written.grouping.absorbed.allocation)}
    WHERE NOT isUndone AND batch <= ${lastBatch} AND code IN (SELECT code FROM ${joined})`;
  const rows = await replayLinks(home, links, bench.catalog.workspace.codeEnd, bench.options);
  const parts = await bench.createTable("parts", sql`code UInt32, person UInt32`, "code");
  await insertNumbers(home, parts, rows, bench.options);
  await bench.run(sql`INSERT INTO ${parts} SELECT code, code FROM ${joined}
    WHERE day <= ${day} AND code NOT IN (SELECT code FROM ${parts})`);
  return sql`(SELECT * FROM ${parts} WHERE code IN (SELECT code FROM ${joined} WHERE day <= ${day}))`;
}

/** What the parts had of their own is on record, with the time at which it was stored. */
async function timelineOfLoaded(run: Run, parting: Parting, tag: CatalogTag): Promise<Timeline> {
  const { warehouse } = run.stores;
  const { concerned } = parting.written.grouping;
  const policies = [{ ...policyOfTag(run.catalog, { ...tag, name: tag.key }), field: FIELD }];
  const storedOn = dayOf(run.catalog.workspace.timeZone, raw("written"));
  const stored = await warehouse.rowsOfEveryShard<{ day: number }>(
    sql`SELECT DISTINCT ${storedOn} AS day FROM own_values WHERE owner = ${tag.id} AND ${isListedIn(concerned)}`,
    run.options,
  );
  return {
    days: [...stored.map(({ day }) => day), ...parting.linkDays],
    async assign(bench, assignments, day) {
      const own = await createOwnTable(bench, "own");
      const isKnown = sql`${isListedIn(concerned)} AND ${storedOn} <= ${day}`;
      await bench.run(sql`INSERT INTO ${own} SELECT * FROM ${storedOwn(bench, policies, isKnown)}`);
      const parts = await writeParts(bench, parting, day);
      const combined = await writeCombined(bench, policies, own, parts);
      await bench.run(sql`INSERT INTO ${assignments} SELECT * FROM ${combined.assignments}`);
    },
  };
}

/** Nothing was worked out for the parts alone, so each keeps the values of the day before it joined, if that is kept. */
async function timelineOfWorkedOut(
  run: Run,
  { joined, joinDays }: Parting,
  tag: CatalogTag,
  earliest: number,
): Promise<Timeline> {
  const lender = await openWorkbench(run, "scratch");
  const held = await lender.createTable("held", ASSIGNMENT_COLUMNS, "code");
  for (const day of joinDays.filter((own) => own > earliest)) {
    const select = sql`SELECT code FROM ${joined} WHERE day = ${day}`;
    const users = isListedIn(await shareCodes(lender, `joined_${day}`, select));
    await copyHeld(lender, held, [{ field: FIELD, layers: layersAsOf(tag, day - 1) }], users);
  }
  return {
    days: [],
    assign: (bench, assignments, day) =>
      bench.run(sql`INSERT INTO ${assignments} SELECT * FROM ${held}
        WHERE code IN (SELECT code FROM ${joined} WHERE day <= ${day})`),
  };
}

/** `earliest` is the first day that the tag's history has. */
export function openTimeline(
  run: Run,
  parting: Parting,
  tag: CatalogTag,
  earliest: number,
): Promise<Timeline> {
  return isWorkedOut(tag.source)
    ? timelineOfWorkedOut(run, parting, tag, earliest)
    : timelineOfLoaded(run, parting, tag);
}

/** The layer, if one is needed, that puts the tag's values at the end of the day right. */
export async function writeCorrection(
  run: Run,
  { joined, joinDays }: Parting,
  { tag, timeline }: { tag: CatalogTag; timeline: Timeline },
  day: number,
): Promise<TagLayer[]> {
  if (!joinDays.some((own) => own <= day)) return [];
  const bench = await openWorkbench(run, "segment");
  const assignments = await createAssignments(bench);
  await bench.run(
    sql`INSERT INTO ${assignments} (code) SELECT code FROM ${joined} WHERE day <= ${day}`,
  );
  await timeline.assign(bench, assignments, day);
  return [await writeDayLayer(bench, tag, FIELD)];
}
