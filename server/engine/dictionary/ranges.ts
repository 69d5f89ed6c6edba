import type { CodeRange } from "#platform/warehouse/buckets";
import { join, type Sql, sql } from "#platform/warehouse/sql";

/** The codes of `ranges` that are in none of `removed`. */
export function subtractRanges(
  ranges: readonly CodeRange[],
  removed: readonly CodeRange[],
): CodeRange[] {
  return removed.reduce<CodeRange[]>(
    (remaining, cut) =>
      remaining
        .flatMap(({ from, to }) => [
          { from, to: Math.min(to, cut.from) },
          { from: Math.max(from, cut.to), to },
        ])
        .filter(({ from, to }) => from < to),
    [...ranges],
  );
}

/** A test of the column `code`. */
export function codeIn(ranges: readonly CodeRange[]): Sql {
  if (ranges.length === 0) return sql`0`;
  return sql`(${join(
    ranges.map(({ from, to }) => sql`code >= ${from} AND code < ${to}`),
    " OR ",
  )})`;
}
