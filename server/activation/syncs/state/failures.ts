// Whether a sync is failing, and when it is tried again, both read from its latest runs.

import type { Transaction } from "#platform/db/types";
import type { Notice } from "#shared/notices";
import type { SyncRow } from "./record";

/** Short, because an opt-out may be waiting. */
const REST_SECONDS = [15, 30, 60, 120, 300];

/** These say nothing of the destination. */
const HARMLESS = ["workspace.paused", "sync.noPackage"];

export interface Failures {
  /** Runs that failed or were cancelled since the last that succeeded. It is not counted beyond a few. */
  readonly count: number;
  readonly error: Notice | null;
  readonly retryAt: Date | null;
}

export async function readFailures(db: Transaction, sync: SyncRow): Promise<Failures> {
  const jobs = await db.job.findMany({
    where: { syncRun: { syncId: sync.id }, finishedAt: { not: null } },
    select: { state: true, error: true, finishedAt: true },
    orderBy: { finishedAt: "desc" },
    take: REST_SECONDS.length,
  });
  const telling = jobs.filter(
    ({ error }) => !HARMLESS.includes((error as Notice | null)?.code ?? ""),
  );
  const succeeded = telling.findIndex(({ state }) => state === "succeeded");
  const count = succeeded < 0 ? telling.length : succeeded;
  const { state, error = null, finishedAt: endedAt = null } = telling[0] ?? {};
  if (count === 0 || !endedAt) return { count, error: null, retryAt: null };

  const { updatedAt, throttledUntil } = sync.destination;
  const seconds = (state === "cancelled" ? REST_SECONDS.at(-1) : REST_SECONDS[count - 1]) ?? 0;
  // An edit of the destination may be the remedy, so it ends the rest.
  const restEnd = updatedAt > endedAt ? 0 : endedAt.getTime() + seconds * 1000;
  const retryAt = new Date(Math.max(restEnd, throttledUntil?.getTime() ?? 0, endedAt.getTime()));
  return { count, error: error as Notice | null, retryAt };
}
