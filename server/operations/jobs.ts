import type { JobDefinition } from "../jobs/define";

export const operationJobs: readonly JobDefinition[] = [];
