import type { JobDefinition } from "./define";

/** Every kind of job that the server runs. */
export const jobDefinitions: readonly JobDefinition[] = [];
