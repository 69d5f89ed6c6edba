import { systemActor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { type Poller, startPolling } from "#platform/runtime/poll";
import { compactJob, startCompaction } from "./job";
import { planMerges } from "./plan";

const LOOK_MS = 30_000;
const QUIET_MS = 5 * 60_000;
const PAUSE_AFTER_FAILURE_MS = 60 * 60_000;

/** How many layers start a compaction. It waits for a run of updates to end, unless the layers pile up. */
const LAYERS_DUE = { whenQuiet: 6, atOnce: 32 };

export async function compactIfDue(
  stores: Stores,
  now = new Date(),
): Promise<{ jobId: string } | undefined> {
  const catalog = await stores.catalog.read();
  const isQuiet = now.getTime() - Date.parse(catalog.workspace.publishedAt ?? "") > QUIET_MS;
  const fewestLayers = isQuiet ? LAYERS_DUE.whenQuiet : LAYERS_DUE.atOnce;
  if (planMerges(catalog, fewestLayers).length === 0) return undefined;
  const inTheWay = await stores.db.job.count({
    where: {
      kind: compactJob.kind,
      OR: [
        { state: { in: ["queued", "running"] } },
        {
          state: { in: ["failed", "cancelled"] },
          finishedAt: { gt: new Date(now.getTime() - PAUSE_AFTER_FAILURE_MS) },
        },
      ],
    },
  });
  return inTheWay > 0 ? undefined : startCompaction(stores, systemActor, fewestLayers);
}

export function startCompactor(stores: Stores): Poller {
  return startPolling(LOOK_MS, "Compaction was not started", () => compactIfDue(stores));
}
