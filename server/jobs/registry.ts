import { saveCellJob } from "../analyses/save-cell";
import { importListJob } from "../audiences/lists/job";
import { refreshBehaviourJob } from "../behaviours/refresh";
import { compactJob } from "../compaction/job";
import { runDeliveryJob } from "../deliveries/job";
import { importEventsJob } from "../events/import/job";
import { importJobs } from "../imports/job";
import { saveLookalikeJob } from "../lookalikes/save";
import { trainLookalikeJob } from "../lookalikes/train";
import { computeMetricJob } from "../metrics/job";
import { operationJobs } from "../operations/jobs";
import { buildPackageJob } from "../packages/build";
import { eraseJob } from "../privacy/erasure/job";
import { purgeJob } from "../privacy/erasure/purge";
import { suppressJob } from "../privacy/suppression/job";
import { checkQualityJob } from "../quality/job";
import { tgiReportJob } from "../reports/saved/job";
import { loadSampleJob } from "../sample/job";
import { takeSnapshotJob } from "../snapshots/job";
import { saveSnapshotJob } from "../snapshots/save";
import { sourceJobs } from "../sources/job";
import { retypeTagJob } from "../tags/retype";
import type { JobDefinition } from "./define";

/** Every kind of job that the server runs. */
export const jobDefinitions: readonly JobDefinition[] = [
  ...importJobs,
  importListJob,
  importEventsJob,
  refreshBehaviourJob,
  computeMetricJob,
  saveCellJob,
  loadSampleJob,
  buildPackageJob,
  runDeliveryJob,
  takeSnapshotJob,
  saveSnapshotJob,
  suppressJob,
  eraseJob,
  purgeJob,
  trainLookalikeJob,
  saveLookalikeJob,
  retypeTagJob,
  compactJob,
  tgiReportJob,
  ...sourceJobs,
  checkQualityJob,
  ...operationJobs,
];
