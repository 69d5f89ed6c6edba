// A row of several IDs is stored as one `line`, so that rows are compared and counted as single IDs are.
// Tabs part its cells, and a tab or percent sign within an ID is percent-encoded.

import { type Sql, sql } from "#platform/warehouse/sql";
import type { Format } from "#shared/packages";

/** An Array(String) with a cell for each of `idsOf(format)`, which is empty where the row has no such ID. */
export function idsOfLine({ moreIds }: Format, line: Sql): Sql {
  if (moreIds.length === 0) return sql`[${line}]`;
  return sql`arrayMap(encoded -> replaceAll(replaceAll(encoded, '%09', '\\t'), '%25', '%'), splitByChar('\\t', ${line}))`;
}
