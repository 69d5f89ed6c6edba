// The source's rows as text, in a scratch table. Every kind of source is imported from here on alike.

import { storedId } from "#engine/dictionary/aliases";
import { testOfErasure } from "#engine/dictionary/hashes";
import type { Workbench } from "#engine/layers/workbench";
import { splitCell } from "#platform/warehouse/cell-lists";
import {
  hasLineBreak,
  hasZeroFraction,
  isMissing,
  isRounded,
  trimmed,
  withoutZeroFraction,
} from "#platform/warehouse/cells";
import { isNoId, tidied } from "#platform/warehouse/spelling";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { IMPORT_LIMITS } from "#shared/imports";
import type { Conventions } from "../formats/file";
import type { Column, ColumnPlan, TagColumn } from "./columns";
import type { Matched } from "./match-report";

/** The file's own rows, if the staged ones were each made of several. */
export interface FileRows {
  readonly count: number;
  readonly plan: ColumnPlan;
  /** A FROM clause with each row's `id`, `value`, `fault`, `combination`, and the staged `column` that it went to. */
  readonly placed: Sql;
  /** Whether one row's value may hold several. */
  isSplit(tag: TagColumn): boolean;
  traceRejections(): Promise<{ readonly staged: Sql; readonly skipped: Sql }>;
}

export interface LoadOptions extends Conventions {
  readonly country?: string | undefined;
  readonly addIdentifiers?: boolean;
  readonly replace?: boolean;
  readonly fileRows?: FileRows | undefined;
  readonly mayRejectAll?: boolean;
  readonly keepsNoRejected?: boolean;
  /** Set if the rows came with identifiers in place of user IDs. */
  readonly matched?: Matched | undefined;
}

/** A filled staged table, and how it is to be read. */
export interface Staged {
  readonly plan: ColumnPlan;
  readonly rows: number;
  readonly options: LoadOptions;
}

export const PROBLEM_TYPE = raw(`Enum8(
  '' = 0, 'tooFewCells' = 1, 'tooManyCells' = 2, 'noId' = 3, 'roundedId' = 4, 'lineBreakInId' = 5,
  'longId' = 6, 'notNumber' = 7, 'notDate' = 8, 'notBoolean' = 9, 'longValue' = 10, 'superseded' = 11,
  'erased' = 12, 'notDigest' = 13, 'noTag' = 14, 'sameUser' = 15, 'noDimension' = 16,
  'unmatched' = 17, 'ambiguous' = 18)`);

/** The reasons for which a row is left out without being rejected. */
export const NOT_REJECTED = raw("('superseded', 'unmatched', 'ambiguous')");

/** A test of `problem`: whether a row's cells are to be read, if only for a withdrawal of consent. */
export const IS_SOUND = raw("problem IN ('', 'ambiguous')");

/** The problems that leave a row's ID readable. The empty text means no problem. */
export const NAMES_USER = raw("('', 'tooFewCells', 'tooManyCells', 'ambiguous')");

export function cellColumn(index: number): Sql {
  return raw(`c${index}`);
}

/** The values of a cell, as a list. `cell` is for one that has left the staged table. */
export function cellValues(
  {
    index,
    separator,
    isJoined,
  }: Pick<Column, "index" | "isJoined"> & { separator?: string | undefined },
  cell: Sql = cellColumn(index),
): Sql {
  if (separator === undefined) return sql`[${cell}]`;
  return isJoined ? sql`splitByString(${separator}, ${cell})` : splitCell(cell, separator);
}

/** `multiIf` cases for what makes a user ID or an identifier unusable. */
export function idProblems(text: Sql): Sql {
  return sql`${isRounded(text)}, 'roundedId', ${hasLineBreak(text)}, 'lineBreakInId',
    length(${text}) > ${IMPORT_LIMITS.idBytes}, 'longId'`;
}

/**
 * `row` numbers the data rows from 1; `line` is the row's number as a spreadsheet shows it.
 * The ID column's own cell is kept only when the row is rejected, since `id` repeats it.
 */
export function createStagedTable(bench: Workbench, plan: ColumnPlan): Promise<Sql> {
  const cells = plan.names.map((_, index) => sql`${cellColumn(index)} String`);
  return bench.createTable(
    "staged",
    sql`row UInt32 CODEC(DoubleDelta), line UInt32 CODEC(DoubleDelta), id String, hash UInt64 CODEC(NONE),
      problem ${PROBLEM_TYPE}, repaired Bool, ${join(cells)}`,
    "row",
  );
}

/** A cell as the source had it, or the user ID for the ID column. */
export function stagedCell(plan: ColumnPlan, index: number): Sql {
  return index === plan.idIndex && !plan.isMatched
    ? sql`if(problem = '', id, ${cellColumn(index)})`
    : cellColumn(index);
}

/** The ID that a trimmed cell stands for, and the test of `given` for there being none. */
function readingOfIds(plan: ColumnPlan, written: Sql, given: Sql): { id: Sql; isBlank: Sql } {
  if (plan.hasStoredIds) return { id: written, isBlank: sql`0` };
  if (plan.namesNoUsers) return { id: tidied(written), isBlank: isMissing(given) };
  return { id: storedId(written), isBlank: isNoId(given) };
}

/** `source` yields `row`, `line`, a `shape` problem or '', and a text `s<index>` per column. */
export async function insertStaged(bench: Workbench, plan: ColumnPlan, source: Sql): Promise<Sql> {
  const given = raw("given");
  const sourceCell = (index: number): Sql => raw(`s${index}`);
  const testOfId = plan.namesNoUsers ? undefined : await testOfErasure(bench.stores.db);
  const isErased = testOfId?.(raw("as_written"));
  const { id, isBlank } = readingOfIds(plan, raw("written_id"), given);
  // Nothing of an erased user's row is kept, even among the rejected ones.
  const unlessErased = (text: Sql): Sql => (isErased ? sql`if(isErased, '', ${text})` : text);
  const cells = plan.names.map((_, index) =>
    unlessErased(
      index === plan.idIndex ? sql`if(problem = '', '', ${sourceCell(index)})` : sourceCell(index),
    ),
  );
  const written =
    plan.idIndex === undefined ? sql`toString(row)` : trimmed(sourceCell(plan.idIndex));
  return sql`INSERT INTO ${bench.table("staged")}
    SELECT row, line, ${unlessErased(withoutZeroFraction(given))} AS id, xxh3(id),
      multiIf(${isErased ? sql`isErased, 'erased', ` : sql``}shape != '', shape, ${isBlank}, 'noId', ${idProblems(given)}, '') AS problem,
      ${hasZeroFraction(given)}, ${join(cells)}
    FROM (
      SELECT * ${isErased ? sql`, ${isErased} AS isErased` : sql``} FROM (
        SELECT *, ${withoutZeroFraction(raw("written_id"))} AS as_written,
          ${id} AS given
        FROM (SELECT *, ${written} AS written_id FROM (${source})))
    )`;
}
