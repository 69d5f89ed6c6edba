import type { JobDefinition } from "../jobs/define";
import { backupJob } from "./backup/job";

export const operationJobs: readonly JobDefinition[] = [backupJob];
