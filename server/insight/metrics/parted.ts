// A merged user's features come from all their parts' events. Once those are parted, the row is no one person's.
import type { CatalogWorkspace } from "#kernel/catalog/catalog";
import { partsTable } from "#platform/warehouse/schema";
import { type Sql, sql } from "#platform/warehouse/sql";
import { resultTable, type StoredResult } from "./record";

/** Whether there has been an undo or a split since the result was worked out. */
export function predatesUndo({ grouping }: CatalogWorkspace, result?: StoredResult): boolean {
  return !!grouping && (result?.mirror ?? grouping.mirror) < grouping.mirror;
}

/** A query of each merged user's `person` and `parts`, which their row of features records. */
export function selectParts({ grouping }: CatalogWorkspace): Sql {
  const parts = grouping
    ? partsTable(grouping.absorbed.allocation)
    : sql`(SELECT 0 AS code, 0 AS person WHERE 0)`;
  return sql`SELECT person, groupArray(code) AS parts FROM ${parts} GROUP BY person`;
}

/** A test of the rows of features that pass `isWanted`, for the time between an undo and the next result. */
export function isNotParted(
  workspace: CatalogWorkspace,
  result: StoredResult,
  isWanted: Sql = sql`1`,
): Sql {
  const { grouping } = workspace;
  if (!grouping || !predatesUndo(workspace, result)) return sql`1`;
  return sql`key NOT IN (
    SELECT key
    FROM (SELECT key, arrayJoin(parts) AS code FROM ${resultTable(result.version)} WHERE ${isWanted}) AS earlier
    LEFT JOIN (SELECT code, person, true AS isPart FROM ${partsTable(grouping.absorbed.allocation)}) AS present USING code
    GROUP BY key HAVING NOT min(isPart) OR min(person) != max(person))`;
}
