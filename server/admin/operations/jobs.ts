import type { JobDefinition } from "../../kernel/jobs/define";
import { backupJob } from "./backup/job";

export const operationJobs: readonly JobDefinition[] = [backupJob];
