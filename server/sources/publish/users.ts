// A user's values are always worked out from all their rows, so a stream ends where a fresh load would.

import { keepRejectedRows } from "../../imports/rejections";
import type { JobContext } from "../../jobs/define";
import { publishSegment } from "../../segments/publish";
import { Workbench } from "../../segments/workbench";
import { notice } from "../../shared/notices";
import type { Column, ColumnType } from "../../shared/origins";
import type { UsersMapping } from "../../shared/sources";
import type { TagKind } from "../../shared/tags";
import { withDraftVersion } from "../../versions/draft";
import { join, type Sql, sql } from "../../warehouse/sql";
import { describeColumn } from "../column-types";
import { type Copy, cellAt, cellsOf, copyTable, rowsAt } from "../copies/copy";
import { isInParts, PART_OF_KEY } from "../copies/parts";
import { isKeyedByUser } from "../copies/writer";
import { loadTable } from "../load-table";
import { WarehouseTable } from "../table";
import {
  conventionsOf,
  NOTHING,
  type Result,
  selectDifferences,
  tagSourceOf,
  type Update,
} from "./update";

const KINDS: Partial<Record<ColumnType, TagKind>> = {
  integer: "number",
  number: "number",
  boolean: "boolean",
  date: "date",
  time: "date",
};

/** The cells go in as text, so that one which does not fit its kind is reported and not lost. */
export function asTable(label: string, columns: readonly Column[], rows: Sql): WarehouseTable {
  const described = columns.map(({ name, type }, at) => ({
    ...describeColumn(name, type === "list" ? "Array(String)" : "Nullable(String)"),
    kind: KINDS[type],
    cell:
      type === "list" ? sql`JSONExtract(ifNull(${cellAt(at)}, '[]'), 'Array(String)')` : cellAt(at),
  }));
  return new WarehouseTable(
    label,
    described,
    (cells, rest) => sql`(SELECT ${cells} FROM ${rows} ${rest})`,
  );
}

/** The rows of the users that the update concerns, and those of them who have none left. */
async function findConcerned(bench: Workbench, update: Update): Promise<{ rows: Sql; left: Sql }> {
  const { copy, earlier, isWhole } = update;
  if (isWhole) {
    const rows = rowsAt(copy, copy.received);
    const before = earlier ? rowsAt(earlier, earlier.published) : sql`(SELECT '' AS user)`;
    // Grouping can spill to disk, which a set of all users could not.
    const left = sql`SELECT user FROM (SELECT user, 0 AS stays FROM ${before} UNION ALL SELECT user, 1 FROM ${rows})
      GROUP BY user HAVING max(stays) = 0`;
    return { rows, left: earlier ? left : sql`SELECT '' AS user` };
  }
  const touched = await bench.createTable("touched", sql`user String`, "user");
  // Among parts, it also matters which one a row is in.
  const differences = selectDifferences(
    copy,
    isInParts(update.definition.origin) ? sql`key, ${cellsOf(copy)}` : undefined,
  );
  await bench.run(sql`INSERT INTO ${touched} SELECT DISTINCT user FROM ${differences}`);
  const isTouched = sql`user IN (SELECT user FROM ${touched})`;
  // A key such as "17 " or "17.0" is the user 17 too.
  const keys = isKeyedByUser(update.definition)
    ? sql`key IN (SELECT user FROM ${touched} UNION ALL SELECT key FROM ${copyTable(copy)} PREWHERE keyDiffers WHERE ${isTouched})`
    : sql`key IN (SELECT key FROM ${copyTable(copy)} WHERE ${isTouched})`;
  const rows = bench.table("concerned");
  await bench.run(sql`CREATE TABLE ${rows} ENGINE = MergeTree ORDER BY tuple() AS
    SELECT * FROM ${rowsAt(copy, copy.received, keys)} WHERE ${isTouched}`);
  return {
    rows,
    left: sql`SELECT user FROM ${touched} WHERE user NOT IN (SELECT user FROM ${rows})`,
  };
}

/** Each user's rows from the last file or window that has any. In a long table that goes tag by tag. */
function ofNewestPart(rows: Sql, { columns }: Copy, mapping: UsersMapping): Sql {
  const tags = mapping.tags.flatMap(({ type, column }) =>
    type === "long" ? cellAt(columns.findIndex(({ name }) => name === column)) : [],
  );
  return sql`(SELECT * FROM ${rows} QUALIFY ${PART_OF_KEY} = max(${PART_OF_KEY}) OVER (PARTITION BY ${join([sql`user`, ...tags])}))`;
}

/** Nothing, with nothing committed, if no user is concerned. */
export function publishUsers(
  context: JobContext,
  update: Update,
  mapping: UsersMapping,
): Promise<Result | undefined> {
  const { stores, signal, progress, jobId } = context;
  const { source, copy, definition, isWhole, isContinuous } = update;
  return withDraftVersion(stores, "segment", async (version) => {
    const bench = new Workbench(stores, await stores.catalog.read(), version, signal, progress);
    const { rows: concerned, left } = await findConcerned(bench, update);
    const rows = isInParts(definition.origin) ? ofNewestPart(concerned, copy, mapping) : concerned;
    const blanks = copy.columns.map(({ name }) => (name === mapping.id ? sql`user` : sql`NULL`));
    const all = sql`(SELECT ${cellsOf(copy)} FROM ${rows} UNION ALL SELECT ${join(blanks)} FROM (${left}) WHERE user != '')`;
    if ((await bench.rows(sql`SELECT 1 FROM ${all} LIMIT 1`)).length === 0) return undefined;

    const table = asTable(source.name, copy.columns, all);
    const { knownKeys, segment, rejectedFile, ...loaded } = await loadTable(
      bench,
      source,
      table,
      mapping,
      {
        ...conventionsOf(definition.origin),
        clearsRejected: true,
        mayRejectAll: !isWhole,
        keepsNoRejected: isContinuous,
      },
    );
    const { rejected, warnings } = loaded;
    const replace = isWhole && mapping.replace;
    progress(0.97, notice("import.publishing"));
    return publishSegment(
      context,
      { segment, replace, source: tagSourceOf(update), isContinuous },
      async (transaction, published) => {
        if (rejectedFile) await keepRejectedRows(transaction, jobId, rejectedFile);
        await update.commit(transaction, { rejected, warnings, data: { knownKeys } });
        return {
          ...NOTHING,
          ...published,
          rows: loaded.rows,
          users: segment.users,
          rejected,
          warnings,
        };
      },
    ).catch(async (error: unknown) => {
      if (rejectedFile) await stores.files.remove(rejectedFile.key);
      throw error;
    });
  });
}
