import { z } from "zod";
import { noticeSchema } from "./notices";

export const jobStateSchema = z.enum(["queued", "running", "succeeded", "failed", "cancelled"]);
export type JobState = z.infer<typeof jobStateSchema>;

export const jobSchema = z
  .object({
    id: z.string(),
    kind: z.string(),
    title: z.string(),
    state: jobStateSchema,
    scope: z.string().describe("Needed, besides `jobs:write`, to cancel or retry it"),
    progress: z.number().describe("From 0 to 1"),
    step: noticeSchema.nullable().describe("What it is doing now"),
    result: z.unknown().optional().describe("Once it has succeeded; the shape depends on `kind`"),
    error: noticeSchema.nullable(),
    attempts: z.int(),
    startedBy: z.string(),
    createdAt: z.iso.datetime(),
    startedAt: z.iso.datetime().nullable(),
    finishedAt: z.iso.datetime().nullable(),
  })
  .meta({ id: "Job" });
export type Job = z.infer<typeof jobSchema>;

export const jobQuerySchema = z.strictObject({
  states: z.array(jobStateSchema).optional(),
  kind: z.string().optional(),
  limit: z.int().min(1).max(500).default(50),
  offset: z.int().min(0).default(0),
});
export type JobQuery = z.infer<typeof jobQuerySchema>;

/** Newest first. */
export const jobListSchema = z.object({ jobs: z.array(jobSchema), total: z.int() });
export type JobList = z.infer<typeof jobListSchema>;

export const startedJobSchema = z.object({ jobId: z.string() });

export function isFinished({ state }: Pick<Job, "state">): boolean {
  return state !== "queued" && state !== "running";
}
