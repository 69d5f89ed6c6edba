import { z } from "zod";
import { jobListSchema, jobQuerySchema, jobSchema } from "#shared/jobs";
import { procedureWith, router } from "../procedure/procedure";
import { cancelJob, retryJob } from "./control";
import { findHiddenJobs, refuseHiddenJob } from "./hidden";
import { maskQuotedCells } from "./quoted-cells";
import { listJobs } from "./read";
import { waitForJob } from "./wait";

const jobIdSchema = z.strictObject({ id: z.string() });
const waitSchema = z
  .number()
  .min(0)
  .max(60)
  .default(0)
  .describe("Seconds to hold the answer back while the job is unfinished");

export const jobsRouter = router({
  list: procedureWith("jobs:read", "GET /jobs")
    .meta({ summary: "List jobs, newest first" })
    .input(jobQuerySchema)
    .output(jobListSchema)
    .query(async ({ ctx, input }) => {
      const list = await listJobs(
        ctx.stores.db,
        input,
        await findHiddenJobs(ctx.stores, ctx.actor),
      );
      return { ...list, jobs: list.jobs.map((job) => maskQuotedCells(ctx.actor, job)) };
    }),

  get: procedureWith("jobs:read", "GET /jobs/{id}")
    .meta({ summary: "Read a job, or wait for it" })
    .input(jobIdSchema.extend({ wait: waitSchema }))
    .output(jobSchema)
    .query(async ({ ctx, input, signal }) => {
      const job = await waitForJob(ctx.stores, input.id, { timeoutMs: input.wait * 1000, signal });
      await refuseHiddenJob(ctx.stores, ctx.actor, job.id);
      return maskQuotedCells(ctx.actor, job);
    }),

  cancel: procedureWith("jobs:write", "POST /jobs/{id}/cancel")
    .meta({ summary: "Cancel a queued or running job" })
    .input(jobIdSchema)
    .output(jobSchema)
    .mutation(({ ctx, input }) => cancelJob(ctx.stores, ctx.actor, input.id)),

  retry: procedureWith("jobs:write", "POST /jobs/{id}/retry")
    .meta({ summary: "Run a failed or cancelled job again" })
    .input(jobIdSchema)
    .output(jobSchema)
    .mutation(({ ctx, input }) => retryJob(ctx.stores, ctx.actor, input.id)),
});
