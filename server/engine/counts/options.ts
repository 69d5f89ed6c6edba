import type { StatementOptions } from "#platform/warehouse/shard";

/** Well inside the time for which retired allocations are kept. */
const LONGEST_STATEMENT_SECONDS = 300;

/** For statements that someone is waiting for. */
export function whileWaiting(signal: AbortSignal | undefined): StatementOptions {
  return { signal, settings: { max_execution_time: LONGEST_STATEMENT_SECONDS } };
}
