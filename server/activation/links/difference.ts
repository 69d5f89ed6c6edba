// What a consumer has to add and remove. Lines are compared as they are written, since the consumer knows an ID only
// in the spelling that it was sent.

import { inSlices } from "#engine/layers/slices";
import type { Workbench } from "#engine/layers/workbench";
import type { Holding } from "#platform/db/generated/client";
import { among, raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import type { Format } from "#shared/packages";
import { idsOfLine } from "../packages/id-rows";
import { storedLines } from "../packages/lines";
import { GAP_OF_LINE } from "../packages/trim/listed-file";

export const NO_LINES = raw("(SELECT '' AS line, emptyArrayUInt32() AS codes WHERE 0)");

export interface Held {
  /** Each has `line`, `codes` and `holding`. Rows that are set beside them have a `holding` of 0. */
  readonly selects: Sql[];
  /** For those rows, grouped by line. */
  readonly mayHave: Sql;
  readonly surelyHas: Sql;
}

export function readHoldings(holdings: readonly Holding[]): Held {
  const mayHave = raw("max(holding) > 0");
  const isInAll =
    holdings.length === 1 ? mayHave : sql`uniqExactIf(holding, holding > 0) = ${holdings.length}`;
  const gaps = holdings.flatMap((held) => held.gaps);
  const wasSent = gaps.length > 0 ? sql`${GAP_OF_LINE} NOT IN ${among("UInt32", gaps)}` : sql`1`;
  return {
    selects: holdings.map(
      ({ linesId }) => sql`SELECT line, codes, ${linesId} AS holding FROM ${storedLines(linesId)}`,
    ),
    mayHave,
    surelyHas: holdings.some(({ certain }) => certain) ? sql`(${isInAll} AND ${wasSent})` : sql`0`,
  };
}

/**
 * Returns a scratch table of what the consumer may lack (`isAdded`), and of what it may have and should not.
 * `wanted` is a FROM clause with `line` and `codes`.
 */
export async function findDifference(
  bench: Workbench,
  wanted: Sql,
  holdings: readonly Holding[],
): Promise<Sql> {
  const changes = await bench.createTable(
    "changes",
    sql`line String, codes Array(UInt32), isAdded Bool, isHeld Bool, overlaps Bool`,
    "tuple()",
  );
  const { selects, surelyHas } = readHoldings(holdings);
  const rows = [sql`SELECT line, codes, toUInt32(0) AS holding FROM ${wanted}`, ...selects];
  await inSlices(bench, unionAll(rows), raw("line"), (slice) =>
    bench.run(sql`
    INSERT INTO ${changes}
    SELECT line, argMin(codes, holding), min(holding) = 0 AS isWanted, ${surelyHas} AS isSure, false
    FROM ${slice} GROUP BY line HAVING NOT (isWanted AND isSure)`),
  );
  return changes;
}

/**
 * Whether a row has an ID of one of the `removed` rows or, `byUser`, belongs to one of their users. IDs are compared
 * by a hash, since a chance match only sends a row again.
 */
export function overlapsWith(format: Format, removed: Sql, byUser: boolean): Sql {
  const ids = sql`arrayMap(id -> cityHash64(id), arrayFilter(id -> id != '', ${idsOfLine(format, raw("line"))}))`;
  const keys = byUser ? sql`arrayConcat(${ids}, arrayMap(code -> toUInt64(code), codes))` : ids;
  return sql`arrayExists(own -> own IN (SELECT arrayJoin(${keys}) FROM ${removed}), ${keys})`;
}

/** A platform that removes one ID of a person removes the person, so the rows that overlap a removed one are added again. */
export async function addOverlapping(
  bench: Workbench,
  changes: Sql,
  wanted: Sql,
  format: Format,
  byUser: boolean,
): Promise<void> {
  const removed = sql`${changes} WHERE NOT isAdded`;
  if (!(await bench.hasRows(removed))) return;
  const rows = unionAll([
    sql`SELECT line, codes, true AS overlaps FROM ${wanted} WHERE ${overlapsWith(format, removed, byUser)}`,
    sql`SELECT line, codes, false FROM ${changes} WHERE isAdded`,
  ]);
  await inSlices(bench, rows, raw("line"), (slice) =>
    bench.run(sql`
    INSERT INTO ${changes} SELECT line, any(codes), true, true, true
    FROM ${slice} GROUP BY line HAVING min(overlaps)`),
  );
}
