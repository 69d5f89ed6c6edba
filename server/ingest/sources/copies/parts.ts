// Rows without a key of their own are numbered within a part, a file or a window, which a later run may replace.

import type { RunWindow } from "#kernel/tasks/windows";
import { type Copy, rowsAt } from "#platform/warehouse/copy-table";
import type { Shard } from "#platform/warehouse/shard";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { isCumulative, isStream, type RemoteOrigin } from "#shared/origins";

const DIGITS = 10;

/** The beginning of the `key`, as `prefixOf` gives it. Later parts sort last. */
export const PART_OF_KEY: Sql = raw(`left(key, -${DIGITS})`);

export function isInParts(origin: RemoteOrigin): boolean {
  return isCumulative(origin) && !isStream(origin) && origin.key.length === 0;
}

export function prefixOf(part: string): string {
  return `${JSON.stringify(part)} `;
}

export function keyInPart(prefix: string, number: number): string {
  return prefix + String(number).padStart(DIGITS, "0");
}

export function partOfWindow({ start, end }: RunWindow): string {
  return `${end.toISOString()} ${start.toISOString()}`;
}

/** The windows that have rows and share some time with this one. After a change of schedule they can differ from it. */
export async function findOverlapping(
  home: Shard,
  copy: Copy,
  window: RunWindow,
  signal: AbortSignal,
): Promise<RunWindow[]> {
  const endsLater = sql`key > ${`"${window.start.toISOString()}~`}`;
  const found = await home.rows<{ prefix: string }>(
    sql`SELECT DISTINCT ${PART_OF_KEY} AS prefix FROM ${rowsAt(copy, copy.received, endsLater)}`,
    { signal },
  );
  return found
    .map(({ prefix }) => (JSON.parse(prefix) as string).split(" ").map((text) => new Date(text)))
    .flatMap(([end, start]) => (start && end && start < window.end ? { start, end } : []));
}
