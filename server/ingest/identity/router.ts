import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  blockingSchema,
  differentUsersSchema,
  identitySchema,
  identitySettingsSchema,
  mergeListSchema,
  mergeQuerySchema,
  mergeReportSchema,
  mergeRequestSchema,
} from "#shared/identity";
import { startedJobSchema } from "#shared/jobs";
import { userReferenceSchema } from "#shared/users";
import { startMerge } from "./merge";
import { listMerges, readIdentity } from "./read";
import { readReport } from "./report";
import { blockValue, markDifferent, removeException, saveSettings } from "./settings";
import { startSplit, startUndo } from "./undo";

const exceptionSchema = z.strictObject({
  id: z
    .int()
    .min(1)
    .max(2 ** 31 - 1),
});
const { override } = mergeRequestSchema.shape;

export const identityRouter = router({
  get: procedureWith("users:read", "GET /identity")
    .meta({ summary: "Read how users are merged: the rule, the limits and the exceptions" })
    .output(identitySchema)
    .query(({ ctx }) => readIdentity(ctx.stores)),

  update: procedureWith("users:merge", "PATCH /identity/settings")
    .meta({ summary: "Change the rule that merges users by itself, or the guard's limits" })
    .input(identitySettingsSchema.partial())
    .output(identitySettingsSchema)
    .mutation(({ ctx, input }) => saveSettings(ctx.stores, ctx.actor, input)),

  block: procedureWith("users:merge", "POST /identity/blocked-values")
    .meta({ summary: "Keep an identifier from joining anybody" })
    .input(blockingSchema)
    .output(exceptionSchema)
    .mutation(({ ctx, input }) => blockValue(ctx.stores, ctx.actor, input)),

  unblock: procedureWith("users:merge", "DELETE /identity/blocked-values/{id}")
    .meta({ summary: "Let a blocked identifier join users again" })
    .input(exceptionSchema)
    .output(exceptionSchema)
    .mutation(({ ctx, input }) => removeException(ctx.stores, ctx.actor, "blocked", input.id)),

  markDifferent: procedureWith("users:merge", "POST /identity/different-users")
    .meta({ summary: "Mark two users as different people, whom no merge joins" })
    .input(differentUsersSchema)
    .output(exceptionSchema)
    .mutation(({ ctx, input }) => markDifferent(ctx.stores, ctx.actor, input)),

  unmarkDifferent: procedureWith("users:merge", "DELETE /identity/different-users/{id}")
    .meta({ summary: "Let two users be merged again" })
    .input(exceptionSchema)
    .output(exceptionSchema)
    .mutation(({ ctx, input }) => removeException(ctx.stores, ctx.actor, "different", input.id)),

  merges: procedureWith("users:read", "GET /merges")
    .meta({ summary: "List the merges and splits, newest first" })
    .input(mergeQuerySchema)
    .output(mergeListSchema)
    .query(({ ctx, input }) => listMerges(ctx.stores, input)),

  merge: procedureWith("users:merge", "POST /merges")
    .meta({ summary: "Start merging users, by pairs or by the identifiers that they share" })
    .input(mergeRequestSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startMerge(ctx.stores, ctx.actor, input)),

  report: procedureWith("users:read", "GET /merge-reports/{jobId}")
    .meta({ summary: "Read what a merge or its dry run found" })
    .input(z.strictObject({ jobId: z.uuid() }))
    .output(mergeReportSchema)
    .query(({ ctx, input }) => readReport(ctx.stores, ctx.actor, input.jobId)),

  undo: procedureWith("users:merge", "POST /merges/{id}/undo")
    .meta({ summary: "Start undoing a merge" })
    .input(z.strictObject({ id: z.string().max(100), override }))
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startUndo(ctx.stores, ctx.actor, input)),

  split: procedureWith("users:merge", "POST /users/{id}/split")
    .meta({ summary: "Start splitting one ID off a merged user" })
    .input(userReferenceSchema.extend({ override }))
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startSplit(ctx.stores, ctx.actor, input)),
});
