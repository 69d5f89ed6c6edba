import type { JobDefinition } from "../jobs/define";

export const sourceJobs: readonly JobDefinition[] = [];
