import { watchForIncidents } from "./alerts/watch";
import { startRecounter } from "./audiences/sizes";
import { startCompactor } from "./compaction/schedule";
import { type Poller, startPolling } from "./jobs/poll";
import { jobDefinitions } from "./jobs/registry";
import { startJobRunner } from "./jobs/runner";
import { startRedisCopier } from "./metrics/redis/sync";
import { startLedgerKeeper } from "./privacy/ledger/copies";
import { tidyQuality } from "./quality/holds";
import { startDueRuns } from "./schedules/tick";
import { startFollowing } from "./sources/streams/supervisor";
import type { Stores } from "./stores";
import { advanceTasks } from "./tasks/tick";
import { startCollector } from "./versions/collect";
import { startWebhookSender } from "./webhooks/send";
import { isPaused } from "./workspace/pause";

/** Everything that a server does unasked. */
export function startWorkers(stores: Stores): Poller[] {
  const unlessPaused = (work: (stores: Stores) => Promise<unknown>) => async (): Promise<void> => {
    if (!(await isPaused(stores))) await work(stores);
  };
  return [
    // First, so that it is stopped last and sees all that the others did.
    startLedgerKeeper(stores),
    startJobRunner(stores, jobDefinitions),
    startCollector(stores),
    startCompactor(stores),
    startRecounter(stores),
    startFollowing(stores),
    startRedisCopier(stores),
    startPolling(2000, "Tasks were not advanced", unlessPaused(advanceTasks)),
    startPolling(5000, "Scheduled runs were not started", unlessPaused(startDueRuns)),
    startPolling(5000, "Alerts were not brought up to date", unlessPaused(watchForIncidents)),
    startPolling(30_000, "Quality results were not tidied", () => tidyQuality(stores)),
    startWebhookSender(stores),
  ];
}
