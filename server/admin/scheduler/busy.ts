import type { Stores } from "#kernel/stores";
import { sql } from "#platform/warehouse/sql";

const EDITING_MS = 3000;
const BUSY_STATEMENTS = 4;

/** Whether someone is counting on the canvas here, or the engine has much to do for anyone. */
export async function isEngineBusy({ memory, warehouse }: Stores): Promise<boolean> {
  if (Date.now() < memory.editedAt + EDITING_MS) return true;
  const { running } = await warehouse.home.row<{ running: number }>(
    sql`SELECT count() AS running FROM system.processes WHERE user != '' AND query_id != queryID()`,
  );
  return running >= BUSY_STATEMENTS;
}

/** Making way must not starve a task, so it does so for a quarter of its interval, and five minutes at most. */
export function longestYieldMs(intervalMs: number): number {
  return Math.min(intervalMs / 4, 5 * 60_000);
}
