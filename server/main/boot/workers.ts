import { advanceSyncs } from "#activation/syncs/advance";
import { followUpSyncs } from "#activation/syncs/follow-up";
import { startRounds } from "#activation/syncs/rounds";
import { startLedgerKeeper } from "#admin/privacy/ledger/keeper";
import { advanceTasks } from "#admin/scheduler/tick";
import { watchForIncidents } from "#admin/scheduler/watch";
import { startCompactor } from "#engine/layers/compaction/schedule";
import { tendHistoryIfDue } from "#engine/layers/history/upkeep";
import { startWarming } from "#engine/layers/keep-warm";
import { tidyQuality } from "#ingest/quality/holds";
import { compareIfDue } from "#ingest/sources/drift/job";
import { startFollowing } from "#ingest/sources/streams/supervisor";
import { startRedisCopier } from "#insight/metrics/redis-copy";
import { recomputeAfterUndo } from "#insight/metrics/tasks";
import { isPaused } from "#kernel/catalog/paused";
import { startJobRunner } from "#kernel/jobs/runner";
import type { Stores } from "#kernel/stores";
import { startWebhookSender } from "#kernel/webhooks/send";
import { startRecounter } from "#library/audiences/sizes";
import { startIndexing } from "#library/users/search-indexes";
import { startVacuuming } from "#platform/db/vacuum";
import { type Poller, startPolling } from "#platform/runtime/poll";
import { startCollector } from "./collect";
import { jobDefinitions } from "./jobs";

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
    ...(stores.settings.databaseUrl ? [] : [startVacuuming(stores.db)]),
    startCompactor(stores),
    startPolling(60_000, "Tag history was not tended", () => tendHistoryIfDue(stores)),
    startWarming(stores),
    startIndexing(stores),
    startRecounter(stores),
    startFollowing(stores),
    startRedisCopier(stores),
    startPolling(2000, "Tasks were not advanced", unlessPaused(advanceTasks)),
    startRounds(2000, "Syncs were not advanced", (round) => advanceSyncs(stores, round)),
    startRounds(5000, "Destinations were not followed up", (round) => followUpSyncs(stores, round)),
    startPolling(30_000, "Features were not renewed", unlessPaused(recomputeAfterUndo)),
    startPolling(60_000, "Streams were not compared", unlessPaused(compareIfDue)),
    startPolling(5000, "Alerts were not brought up to date", unlessPaused(watchForIncidents)),
    startPolling(30_000, "Quality results were not tidied", () => tidyQuality(stores)),
    startWebhookSender(stores),
  ];
}
