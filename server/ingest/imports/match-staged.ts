// Gives a file's staged rows their users' IDs, after which they are imported as any others are.

import type { Workbench } from "#engine/layers/workbench";
import { join, raw, sql } from "#platform/warehouse/sql";
import { notice } from "#shared/notices";
import type { ColumnPlan } from "./columns";
import {
  IS_APPLIED,
  type MatchRequest,
  matchCells,
  standInForRow,
  withVerdicts,
} from "./match-cells";
import { type Matched, reportOn } from "./match-report";
import { cellColumn, createStagedTable, stagedCell } from "./staged";

/** The ID column's cell goes on holding the identifier, so a plan that reads the rows from here on `isMatched`. */
export async function matchStaged(
  bench: Workbench,
  plan: ColumnPlan,
  count: number,
  request: MatchRequest,
): Promise<Matched> {
  bench.progress(0.3, notice("match.finding"));
  const given = bench.table("unmatched");
  await bench.run(sql`RENAME TABLE ${bench.table("staged")} TO ${given}`);
  const rows = sql`(SELECT * FROM ${given} WHERE row <= ${count})`;
  const cells = sql`(SELECT id AS cell, problem = '' AS isSound FROM ${rows})`;
  const matching = await matchCells(bench, cells, request);

  const staged = await createStagedTable(bench, plan);
  const written = plan.names.map((_, index) => stagedCell({ ...plan, isMatched: false }, index));
  const group = sql`if(verdict = 'ambiguous', matched_id, ${matching.standIn})`;
  for (const judged of withVerdicts(matching, rows, raw("id"))) {
    await bench.run(sql`
      INSERT INTO ${staged}
      SELECT row, line, if(${IS_APPLIED}, matched_id, ${standInForRow(group, raw("row"))}) AS user, xxh3(user),
        multiIf(${IS_APPLIED}, toString(problem), verdict != 'ambiguous', 'unmatched', problem = '', 'ambiguous', toString(problem)),
        false, ${join(written)}
      FROM ${judged}`);
  }
  const footer = join(plan.names.map((_, index) => cellColumn(index)));
  await bench.run(sql`
    INSERT INTO ${staged} SELECT row, line, id, hash, 'noId', false, ${footer} FROM ${given} WHERE row > ${count}`);
  const index = plan.idIndex ?? 0;
  return reportOn(matching, { rows, cell: raw("id"), cells: written, columns: plan.names, index });
}
