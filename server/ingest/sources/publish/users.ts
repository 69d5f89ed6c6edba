// A user's values are always worked out from all their rows, so a stream ends where a fresh load would.
// The exception is a user whose row is rejected, who keeps what they had.

import { type Workbench, withWorkbench } from "#engine/layers/workbench";
import type { WriteContext } from "#kernel/jobs/context";
import {
  type Copy,
  cellAt,
  cellsOf,
  copyTable,
  isUnpublished,
  rowsAt,
} from "#platform/warehouse/copy-table";
import { join, type Sql, sql } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";
import type { Column, ColumnType } from "#shared/origins";
import type { UsersMapping } from "#shared/sources";
import type { TagKind } from "#shared/tags";
import { describeColumn } from "../../connectors/column-types";
import { WarehouseTable } from "../../connectors/warehouse-table";
import { keepRejectedRows } from "../../imports/rejections";
import { publishLayer } from "../../publishing/publish";
import type { LoadOutcome } from "../../source-records/record";
import { isInParts, PART_OF_KEY } from "../copies/parts";
import { isKeyedByUser } from "../copies/writer";
import { findLeft, usersOf, widenTouched } from "../matching/concerned";
import { loadTable, type TableOptions, withdrawFromTable } from "../tables/load-table";
import { giveToUsers } from "./match-copy";
import {
  conventionsOf,
  emptyResult,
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
  const { copy, earlier, isWhole, matched } = update;
  if (isWhole) {
    const rows = rowsAt(copy, copy.received);
    const before = earlier ? usersOf(earlier) : sql`(SELECT '' AS user)`;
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
  // While it was held, a withdrawal may have been published that the origin has since taken back.
  if (update.source.problem !== null) {
    const rewritten = rowsAt(copy, copy.received, isUnpublished(copy));
    await bench.run(sql`INSERT INTO ${touched} SELECT DISTINCT user FROM ${rewritten}`);
  }
  if (matched) await widenTouched(bench, matched, touched);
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

/** The cells that say whose values a row gives: the user's, and in a long table which tag's. */
function subjectOf({ columns }: Copy, mapping: UsersMapping): Sql {
  const tags = mapping.tags.flatMap(({ type, column }) =>
    type === "long" ? cellAt(columns.findIndex(({ name }) => name === column)) : [],
  );
  return join([sql`user`, ...tags.map((cell) => sql`ifNull(${cell}, '')`)]);
}

/** The rows that the update's users are worked out from. Nothing if no user is concerned. */
async function openConcerned(
  bench: Workbench,
  update: Update,
  mapping: UsersMapping,
): Promise<{ table: WarehouseTable; options: TableOptions } | undefined> {
  const { source, copy, definition, misshapen, matched } = update;
  const subject = subjectOf(copy, mapping);
  let { rows, left } = await findConcerned(bench, update);
  // A user has the rows of the last file or window that has any.
  const lastOf = (all: Sql): Sql =>
    isInParts(definition.origin)
      ? sql`(SELECT * FROM ${all} QUALIFY ${PART_OF_KEY} = max(${PART_OF_KEY}) OVER (PARTITION BY ${subject}))`
      : all;
  rows = lastOf(rows);
  let misshapenUsers = misshapen && rowsAt(misshapen, misshapen.received);
  if (matched) {
    rows = lastOf(await giveToUsers(bench, "given", matched, copy, rows));
    misshapenUsers &&= await giveToUsers(bench, "given_misshapen", matched, copy, misshapenUsers);
    left = await findLeft(bench, matched, update.isWhole ? update.earlier : undefined);
  }
  if (misshapenUsers) {
    rows = sql`(
      SELECT ${cellsOf(copy)} FROM ${rows} WHERE (${subject}) NOT IN (SELECT ${subject} FROM ${misshapenUsers})
      UNION ALL SELECT ${cellsOf(copy)} FROM ${misshapenUsers})`;
  }
  const blanks = copy.columns.map(({ name }) => (name === mapping.id ? sql`user` : sql`NULL`));
  const all = sql`(SELECT ${cellsOf(copy)} FROM ${rows} UNION ALL SELECT ${join(blanks)} FROM (${left}) WHERE user != '')`;
  if (!(await bench.hasRows(all))) return undefined;
  return {
    table: asTable(source.name, copy.columns, all),
    options: { ...conventionsOf(definition.origin), misshapenUsers, matched },
  };
}

export function withdrawFromCopy(
  context: WriteContext,
  update: Update,
  mapping: UsersMapping,
): Promise<void> {
  return withdrawFromTable(context, update.source, mapping, (bench) =>
    openConcerned(bench, update, mapping),
  );
}

/** Rows with too few or too many cells are reported under their file's name, and must not count twice. */
function withoutMisshapen({
  rejected,
  warnings,
}: LoadOutcome): Pick<Result, "rejected" | "warnings"> {
  const repeated = warnings.find(({ params }) => params.problem === "tooFewCells");
  return {
    rejected: rejected - Number(repeated?.params.rows ?? 0),
    warnings: warnings.filter((warning) => warning !== repeated),
  };
}

/** Nothing, with nothing committed, if no user is concerned. */
export async function publishUsers(
  context: WriteContext,
  update: Update,
  mapping: UsersMapping,
): Promise<Result | undefined> {
  const { stores, progress, jobId } = context;
  const { source, isWhole, isContinuous } = update;
  return withWorkbench(context, await stores.catalog.read(), "segment", async (bench) => {
    const opened = await openConcerned(bench, update, mapping);
    if (!opened) return undefined;

    const replace = isWhole && mapping.replace;
    const { knownKeys, newLayer, rejectedFile, ...loaded } = await loadTable(
      bench,
      source,
      opened.table,
      mapping,
      { ...opened.options, replace, mayRejectAll: !isWhole, keepsNoRejected: isContinuous },
    );
    const { rejected, warnings } = withoutMisshapen(loaded);
    progress(0.97, notice("import.publishing"));
    return publishLayer(
      context,
      { newLayer, replace, source: tagSourceOf(update), isContinuous },
      async (transaction, { newUsers, tags, warnings: doubts }) => {
        if (rejectedFile && jobId) await keepRejectedRows(transaction, jobId, rejectedFile);
        const outcome = { rejected, warnings: [...doubts, ...warnings] };
        await update.commit(transaction, { ...outcome, data: { knownKeys } });
        return {
          ...emptyResult(update),
          newUsers,
          tags,
          rows: loaded.rows,
          users: newLayer.users,
          ...outcome,
        };
      },
    ).catch(async (error: unknown) => {
      if (rejectedFile) await stores.files.remove(rejectedFile.key);
      throw error;
    });
  });
}
