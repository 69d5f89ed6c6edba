import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { startedJobSchema } from "#shared/jobs";
import { pagingSchema } from "#shared/packages";
import {
  approvalListSchema,
  approvalSchema,
  rejectedRowsSchema,
  sendPreviewSchema,
  sendRequestSchema,
  startedSyncSchema,
  syncChoicesSchema,
  syncRunSchema,
  syncSchema,
} from "#shared/syncs";
import { approve } from "./approval/approve";
import { listApprovals } from "./approval/pending";
import { readApproval } from "./approval/review";
import { createSync } from "./create";
import {
  deleteSync,
  giveUpRefused,
  resendSync,
  setPaused,
  startSyncRun,
  vouchForRemote,
} from "./manage";
import { previewSend, previewSync } from "./preview";
import { listRejected, listRuns, listSyncs, readSync } from "./read";
import { sendAudience } from "./send-audience";

const id = z.string();
const byIdSchema = z.strictObject({ id });
const forOutputSchema = syncChoicesSchema.extend({ id: id.describe("The output's") });
const deliverySchema = z.strictObject({ id: id.describe("The delivery's ID or name") });

export const syncsRouter = router({
  send: procedureWith("packages:write", "POST /audiences/{audience}/sends")
    .meta({ summary: "Send an audience to a destination: make that delivery, or run it again" })
    .input(sendRequestSchema)
    .output(startedSyncSchema)
    .mutation(({ ctx, input }) => sendAudience(ctx.stores, ctx.actor, input)),

  previewSend: procedureWith("packages:write", "POST /audiences/{audience}/sends/preview")
    .meta({ summary: "Count whom a send would add, remove and leave out" })
    .input(sendRequestSchema)
    .output(sendPreviewSchema)
    .query(({ ctx, input, signal }) => previewSend(ctx.stores, ctx.actor, input, signal)),

  create: procedureWith("packages:write", "POST /outputs/{id}/syncs")
    .meta({ summary: "Send a delivery's output to a destination on every run" })
    .input(forOutputSchema)
    .output(startedSyncSchema)
    .mutation(({ ctx, input }) => createSync(ctx.stores, ctx.actor, input)),

  preview: procedureWith("packages:write", "POST /outputs/{id}/syncs/preview")
    .meta({ summary: "Count whom a new sync of an output would add and leave out" })
    .input(forOutputSchema)
    .output(sendPreviewSchema)
    .query(({ ctx, input, signal }) => previewSync(ctx.stores, ctx.actor, input, signal)),

  list: procedureWith("packages:read", "GET /syncs")
    .meta({ summary: "List syncs, newest first" })
    .input(
      z.strictObject({
        audience: z.string().optional().describe("A name or ID"),
        delivery: z.string().optional().describe("An ID"),
        destination: z.string().optional().describe("An ID"),
      }),
    )
    .output(z.object({ syncs: z.array(syncSchema) }))
    .query(async ({ ctx, input }) => ({ syncs: await listSyncs(ctx.stores, input) })),

  get: procedureWith("packages:read", "GET /syncs/{id}")
    .meta({ summary: "Read a sync, with its latest run" })
    .input(byIdSchema)
    .output(syncSchema)
    .query(({ ctx, input }) => readSync(ctx.stores, input.id)),

  update: procedureWith("packages:write", "PATCH /syncs/{id}")
    .meta({ summary: "Pause or resume a sync. Opt-outs are removed all the same." })
    .input(byIdSchema.extend({ paused: z.boolean() }))
    .output(startedSyncSchema)
    .mutation(({ ctx, input }) => setPaused(ctx.stores, ctx.actor, input)),

  delete: procedureWith("packages:write", "DELETE /syncs/{id}")
    .meta({ summary: "Delete a sync" })
    .input(
      byIdSchema.extend({
        empty: z.boolean().describe("Whether to remove everyone that it added"),
      }),
    )
    .output(startedSyncSchema)
    .mutation(({ ctx, input }) => deleteSync(ctx.stores, ctx.actor, input)),

  runs: procedureWith("packages:read", "GET /syncs/{id}/runs")
    .meta({ summary: "List a sync's runs, newest first" })
    .input(pagingSchema.extend({ id }))
    .output(z.object({ runs: z.array(syncRunSchema), total: z.int() }))
    .query(({ ctx, input }) => listRuns(ctx.stores, input)),

  run: procedureWith("packages:write", "POST /syncs/{id}/runs")
    .meta({ summary: "Start a run of a sync" })
    .input(
      byIdSchema.extend({
        runsDelivery: z.boolean().optional().describe("Run its delivery first"),
        retriesRejected: z
          .boolean()
          .optional()
          .describe("Also try rejected rows that have not changed"),
      }),
    )
    .output(startedSyncSchema)
    .mutation(({ ctx, input }) => startSyncRun(ctx.stores, ctx.actor, input)),

  resend: procedureWith("packages:write", "POST /syncs/{id}/resend")
    .meta({ summary: "Send every member again. Pending removals are kept." })
    .input(byIdSchema)
    .output(startedSyncSchema)
    .mutation(({ ctx, input }) => resendSync(ctx.stores, ctx.actor, input.id)),

  rejected: procedureWith("packages:write", "GET /syncs/{id}/rejected")
    .meta({ summary: "List the rows that the destination has turned down, with its reasons" })
    .input(pagingSchema.extend({ id }))
    .output(rejectedRowsSchema)
    .query(({ ctx, input }) => listRejected(ctx.stores, ctx.actor, input)),

  // These two let an erasure count as confirmed, so they are for those who answer for privacy.
  giveUp: procedureWith("privacy:write", "DELETE /syncs/{id}/refused-removals")
    .meta({ summary: "Stop trying to remove the rows that the destination refuses to" })
    .input(byIdSchema)
    .output(startedSyncSchema)
    .mutation(({ ctx, input }) => giveUpRefused(ctx.stores, ctx.actor, input.id)),

  vouch: procedureWith("privacy:write", "DELETE /syncs/{id}/unknown-members")
    .meta({ summary: "After a restore, confirm that the remote holds nobody who was added since" })
    .input(byIdSchema)
    .output(startedSyncSchema)
    .mutation(({ ctx, input }) => vouchForRemote(ctx.stores, ctx.actor, input.id)),

  approvals: procedureWith("packages:read", "GET /approvals")
    .meta({ summary: "List the deliveries that wait for approval" })
    .output(approvalListSchema)
    .query(async ({ ctx }) => ({ approvals: await listApprovals(ctx.stores) })),

  approval: procedureWith("packages:read", "GET /deliveries/{id}/approval")
    .meta({ summary: "Read what of a delivery waits for approval, with the counts" })
    .input(deliverySchema)
    .output(approvalSchema)
    .query(({ ctx, input, signal }) => readApproval(ctx.stores, ctx.actor, input.id, signal)),

  approve: procedureWith("syncs:approve", "POST /deliveries/{id}/approval")
    .meta({ summary: "Approve a delivery's new syncs and changes, and run it" })
    .input(deliverySchema.extend({ stamp: z.string().describe("Of the approval that was read") }))
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => approve(ctx.stores, ctx.actor, input)),
});
