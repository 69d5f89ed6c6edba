import { z } from "zod";
import { startCompaction } from "#engine/layers/compaction/job";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { workspaceEditSchema, workspaceSchema } from "#shared/workspace";
import { startSampleLoad } from "../sample/job";
import { resumeWorkspace } from "./pause";
import { describeWorkspace, editWorkspace } from "./settings";

export const workspaceRouter = router({
  get: procedureWith("workspace:read", "GET /workspace")
    .meta({ summary: "Read the workspace's size and settings" })
    .output(workspaceSchema)
    .query(async ({ ctx }) => describeWorkspace(await ctx.stores.catalog.read())),

  update: procedureWith("workspace:write", "PATCH /workspace")
    .meta({ summary: "Change the workspace's settings" })
    .input(workspaceEditSchema)
    .output(workspaceSchema)
    .mutation(({ ctx, input }) => editWorkspace(ctx.stores, ctx.actor, input)),

  resume: procedureWith("workspace:write", "POST /workspace/resume")
    .meta({ summary: "Let a restored workspace run its schedules and call its webhooks" })
    .output(z.object({ resumed: z.boolean().describe("False if it was not paused") }))
    .mutation(({ ctx }) => resumeWorkspace(ctx.stores, ctx.actor)),

  loadSample: procedureWith("imports:write", "POST /workspace/sample")
    .meta({ summary: "Start loading synthetic sample data into an empty workspace" })
    .output(z.object({ jobId: z.string() }))
    .mutation(({ ctx }) => startSampleLoad(ctx.stores, ctx.actor)),

  compact: procedureWith("imports:write", "POST /workspace/compaction")
    .meta({ summary: "Start merging the layers that updates have left, ahead of the schedule" })
    .output(z.object({ jobId: z.string() }))
    .mutation(({ ctx }) => startCompaction(ctx.stores, ctx.actor)),
});
