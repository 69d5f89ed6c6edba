// Each publication of a matched source matches all its rows again, so a row reaches a user who came after it.

import { withRun } from "#engine/layers/run";
import type { Workbench } from "#engine/layers/workbench";
import type { WriteContext } from "#kernel/jobs/context";
import { type Copy, cellAt, cellsOf, isUnpublished, rowsAt } from "#platform/warehouse/copy-table";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { countLeftOut } from "#shared/matching";
import { notice } from "#shared/notices";
import { IS_APPLIED, standInForRow, withVerdicts } from "../../imports/match-cells";
import { type Matched, reportOn } from "../../imports/match-report";
import { userInKey } from "../copies/writer";
import { dropErasedRows } from "../matching/erased";
import { compareLinks, matchLinked, writeLinks } from "../matching/links";
import type { Update } from "./update";

export interface MatchedCopy extends Matched {
  /** As `compareLinks` gives it. */
  readonly compared: Sql;
  /** The position of the identifiers among the copy's columns. */
  readonly index: number;
}

/** Runs `publish` with the update `matched`, if its source is. Committing it then stores the links too. */
export function withMatching<Result>(
  context: WriteContext,
  update: Update,
  publish: (update: Update) => Promise<Result>,
): Promise<Result> {
  const { copy, earlier, misshapen, definition, isWhole } = update;
  const { mapping } = definition;
  if (mapping.type === "lookup" || !mapping.match) return publish(update);
  const request = { ...mapping.match, country: mapping.country };
  const before = (isWhole ? earlier : copy)?.links;
  const index = copy.columns.findIndex(({ name }) => name === mapping.id);

  return withRun(context, async (run) => {
    run.progress(0.1, notice("match.finding"));
    const others = misshapen
      ? sql`UNION ALL SELECT user, false FROM ${rowsAt(misshapen, misshapen.received)}`
      : sql``;
    const cells = sql`(SELECT user AS cell, true AS isSound FROM ${rowsAt(copy, copy.received)} ${others})`;
    const matching = await matchLinked(run, cells, request, before);
    const read = rowsAt(copy, copy.received, isWhole ? undefined : isUnpublished(copy));
    const matched = await reportOn(matching, {
      rows: sql`(SELECT *, row_number() OVER (ORDER BY age DESC) AS line, '' AS problem FROM ${read})`,
      cell: raw("user"),
      cells: copy.columns.map((_, at) => sql`ifNull(${cellAt(at)}, '')`),
      columns: copy.columns.map(({ name }) => name),
      index,
    });
    const compared = await compareLinks(matching, before);
    const written = await writeLinks(matching, compared, before, request);

    return matched.report.keeping(async (keep) => {
      await dropErasedRows(matching, copy, userInKey(definition));
      return publish({
        ...update,
        matched: { ...matched, compared, index },
        async commit(transaction, outcome) {
          const rejected = outcome.rejected + countLeftOut(matched.report.figures);
          await update.commit(transaction, { ...outcome, rejected, links: written.links });
          await written.commit(transaction);
          await keep(transaction);
        },
      });
    });
  });
}

/**
 * A table of those `rows` of the copy that have a user, or several. Their `user` and their cell of identifiers now
 * hold that user's ID, or a stand-in's.
 */
export async function giveToUsers(
  bench: Workbench,
  name: string,
  matched: MatchedCopy,
  copy: Copy,
  rows: Sql,
): Promise<Sql> {
  const columns = copy.columns.map((_, at) => sql`${cellAt(at)} Nullable(String)`);
  const table = await bench.createTable(
    name,
    sql`key String, user String, ${join(columns)}`,
    "tuple()",
  );
  const cells = copy.columns.map((_, at) => (at === matched.index ? raw("given") : cellAt(at)));
  const id = raw("matched_id");
  const own = sql`(SELECT key, user, ${cellsOf(copy)} FROM ${rows})`;
  for (const judged of withVerdicts(matched, own, raw("user"))) {
    await bench.run(sql`
      INSERT INTO ${table} SELECT key, given, ${join(cells)} FROM (
        SELECT *, if(${IS_APPLIED}, ${id}, ${standInForRow(id, raw("rand64()"))}) AS given FROM ${judged}
        WHERE ${IS_APPLIED} OR verdict = 'ambiguous')`);
  }
  return table;
}
