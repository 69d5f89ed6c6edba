import { runDeliveryJob } from "#activation/deliveries/job";
import { buildPackageJob } from "#activation/packages/build";
import { takeSnapshotJob } from "#activation/snapshots/job";
import { saveSnapshotJob } from "#activation/snapshots/save";
import { sendJob } from "#activation/syncs/job";
import { backupJob } from "#admin/operations/backup/job";
import { eraseJob } from "#admin/privacy/erasure/job";
import { purgeJob } from "#admin/privacy/erasure/purge";
import { suppressJob } from "#admin/privacy/suppression/job";
import { loadSampleJob } from "#admin/sample/job";
import { compactJob } from "#engine/layers/compaction/job";
import { tendHistoryJob } from "#engine/layers/history/upkeep";
import { refreshBehaviourJob } from "#ingest/behaviours/refresh";
import { importEventsJob } from "#ingest/events/import/job";
import { formulaTags } from "#ingest/formulas/refresh";
import { mergeJob } from "#ingest/identity/merge";
import { splitUserJob, undoMergeJob } from "#ingest/identity/undo";
import { tendIdentityJob } from "#ingest/identity/upkeep";
import { importJobs } from "#ingest/imports/job";
import { importListJob } from "#ingest/imports/lists/job";
import { retypeTagJob } from "#ingest/imports/retype";
import { importLookupJob } from "#ingest/lookups/job";
import { checkQualityJob } from "#ingest/quality/job";
import { compareSourceJob } from "#ingest/sources/drift/job";
import { loadSourceJob } from "#ingest/sources/job";
import { saveCellJob } from "#insight/event-analyses/save-cell";
import { saveLookalikeJob } from "#insight/lookalikes/save";
import { trainLookalikeJob } from "#insight/lookalikes/train";
import { computeMetricJob } from "#insight/metrics/job";
import { metricTags } from "#insight/metrics/tags/refresh";
import { tgiReportJob } from "#insight/tgi/saved/job";
import type { JobDefinition } from "#kernel/jobs/define";

/** Every kind of job that the server runs. */
export const jobDefinitions: readonly JobDefinition[] = [
  ...importJobs,
  importListJob,
  importEventsJob,
  importLookupJob,
  mergeJob,
  undoMergeJob,
  splitUserJob,
  tendIdentityJob,
  refreshBehaviourJob,
  formulaTags.job,
  metricTags.job,
  computeMetricJob,
  saveCellJob,
  loadSampleJob,
  buildPackageJob,
  runDeliveryJob,
  sendJob,
  takeSnapshotJob,
  saveSnapshotJob,
  suppressJob,
  eraseJob,
  purgeJob,
  trainLookalikeJob,
  saveLookalikeJob,
  retypeTagJob,
  compactJob,
  tendHistoryJob,
  tgiReportJob,
  loadSourceJob,
  compareSourceJob,
  checkQualityJob,
  backupJob,
];
