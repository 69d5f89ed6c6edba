// Changes whose the rows of the scratch table `copy` are, for a source that is matched by an identifier.

import type { Workbench } from "#engine/layers/workbench";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";
import { findCodes } from "../../imports/codes";
import {
  IS_APPLIED,
  type Matching,
  type MatchRequest,
  matchCells,
  standInForRow,
  withVerdicts,
} from "../../imports/match-cells";
import { type Matched, reportOn } from "../../imports/match-report";
import type { Input } from "./inputs";
import { USER } from "./stage-table";

const ANY_ROW = raw("rand64()");

/** Returns the rows as they were, and a function that puts some of them back under another `user`. */
async function takeRows(
  bench: Workbench,
  name: string,
  inputs: readonly Input[],
): Promise<{ rows: Sql; putBack(from: Sql, user: Sql): Promise<void> }> {
  const [copy, rows] = [bench.table("copy"), bench.table(name)];
  await bench.run(sql`RENAME TABLE ${copy} TO ${rows}`);
  await bench.run(sql`CREATE TABLE ${copy} AS ${rows}`);
  const cells = join([raw("given"), ...inputs.slice(1).map(({ stored }) => stored)]);
  return {
    rows,
    putBack: (from, user) =>
      bench.run(
        sql`INSERT INTO ${copy} SELECT 0, xxh3(given), ${cells} FROM (SELECT *, ${user} AS given FROM ${from})`,
      ),
  };
}

/** For a warehouse table, which is read whole each time and so remembers nothing. */
export async function matchTable(
  bench: Workbench,
  inputs: readonly Input[],
  request: MatchRequest,
): Promise<Matched> {
  bench.progress(0.15, notice("match.finding"));
  const { rows, putBack } = await takeRows(bench, "unmatched", inputs);
  const matching = await matchCells(
    bench,
    sql`(SELECT ${USER} AS cell, true AS isSound FROM ${rows})`,
    request,
  );
  const group = sql`if(verdict = 'ambiguous', matched_id, ${matching.standIn})`;
  for (const judged of withVerdicts(matching, rows, USER))
    await putBack(judged, sql`if(${IS_APPLIED}, matched_id, ${standInForRow(group, ANY_ROW)})`);
  return reportOn(matching, {
    rows: sql`(SELECT *, rowNumberInAllBlocks() + 1 AS line, '' AS problem FROM ${rows})`,
    cell: USER,
    cells: inputs.map(({ stored }) => sql`toString(${stored})`),
    columns: inputs.map(({ column }) => column),
    index: 0,
  });
}

/**
 * A user with two addresses may well have two rows that disagree, which must not stop the whole source. The rows of
 * the `users`, a table of `id` and `hash`, become ambiguous ones with a single candidate.
 */
export async function setAside(
  bench: Workbench,
  inputs: readonly Input[],
  { standIn, candidates }: Matching,
  users: Sql,
): Promise<void> {
  const standInOf = (id: Sql): Sql => sql`concat(${standIn}, 'u', hex(sipHash128(${id})))`;
  const own = standInOf(raw("id"));
  await bench.run(sql`
    INSERT INTO ${candidates} SELECT ${own}, xxh3(${own}), code, id FROM ${await findCodes(bench, "aside_codes", users)}`);
  const { rows, putBack } = await takeRows(bench, "disagreeing", inputs);
  const isAside = sql`${USER} IN (SELECT id FROM ${users})`;
  await putBack(rows, sql`if(${isAside}, ${standInForRow(standInOf(USER), ANY_ROW)}, ${USER})`);
}
