import { takeWhile } from "es-toolkit";
import { systemActor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import type { Job } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { type Poller, startPolling } from "#platform/runtime/poll";
import { compactJob, startCompaction } from "./job";
import { planMerges } from "./plan";

const LOOK_MS = 10_000;
const QUIET_MS = 5 * 60_000;

/** After a failure the pause doubles from the first to the longest. Whoever cancels a compaction gets the longest. */
const PAUSE_MS = { first: 30_000, longest: 15 * 60_000 };
const JOBS_RECALLED = 10;

/** How many layers start a compaction. It waits for a run of updates to end, unless the layers pile up. */
const LAYERS_DUE = { whenQuiet: 6, atOnce: 32 };

/** The compactions that have ended since one last succeeded, newest first. */
export async function findUnsuccessful(db: Transaction): Promise<Job[]> {
  const ended = await db.job.findMany({
    where: { kind: compactJob.kind, finishedAt: { not: null } },
    orderBy: { finishedAt: "desc" },
    take: JOBS_RECALLED,
  });
  return takeWhile(ended, ({ state }) => state !== "succeeded");
}

function mayStartAt([last, ...earlier]: readonly Job[]): number {
  if (!last?.finishedAt) return 0;
  const pauseMs = last.state === "failed" ? PAUSE_MS.first * 2 ** earlier.length : PAUSE_MS.longest;
  return last.finishedAt.getTime() + Math.min(pauseMs, PAUSE_MS.longest);
}

export async function compactIfDue(
  stores: Stores,
  now = new Date(),
): Promise<{ jobId: string } | undefined> {
  const { db } = stores;
  const catalog = await stores.catalog.read();
  const unsuccessful = await findUnsuccessful(db);
  const isQuiet = now.getTime() - Date.parse(catalog.workspace.publishedAt ?? "") > QUIET_MS;
  // One that failed is tried again even if nothing is due any more, since only a success ends its alert.
  const failed = unsuccessful.find(({ state }) => state === "failed");
  const fewestLayers = Math.min(
    isQuiet ? LAYERS_DUE.whenQuiet : LAYERS_DUE.atOnce,
    failed ? compactJob.input.parse(failed.input).fewestLayers : Number.POSITIVE_INFINITY,
  );
  if (!failed && planMerges(catalog, fewestLayers).length === 0) return undefined;
  if (now.getTime() < mayStartAt(unsuccessful)) return undefined;
  const underWay = await db.job.count({
    where: { kind: compactJob.kind, state: { in: ["queued", "running"] } },
  });
  return underWay > 0 ? undefined : startCompaction(stores, systemActor, fewestLayers);
}

export function startCompactor(stores: Stores): Poller {
  return startPolling(LOOK_MS, "Compaction was not started", () => compactIfDue(stores));
}
