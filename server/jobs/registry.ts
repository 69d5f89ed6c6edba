import { importListJob } from "../audiences/lists/job";
import { compactJob } from "../compaction/job";
import { importUsersJob } from "../imports/job";
import { buildPackageJob } from "../packages/build";
import { tgiReportJob } from "../reports/saved/job";
import { loadSampleJob } from "../sample/job";
import { sourceJobs } from "../sources/job";
import { retypeTagJob } from "../tags/retype";
import type { JobDefinition } from "./define";

/** Every kind of job that the server runs. */
export const jobDefinitions: readonly JobDefinition[] = [
  importUsersJob,
  importListJob,
  loadSampleJob,
  buildPackageJob,
  retypeTagJob,
  compactJob,
  tgiReportJob,
  ...sourceJobs,
];
