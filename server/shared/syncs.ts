import { z } from "zod";
import { audienceNameSchema } from "./audiences";
import { destinationNameSchema, remoteSchema, remoteStatusSchema } from "./destinations";
import { noticeSchema } from "./notices";
import { figuresSchema, formatRequestSchema, formatSchema } from "./packages";
import { ruleContentSchema } from "./rule";
import { timingSchema } from "./snapshots";
import { tagDefinitionSchema } from "./tags";
import { printable } from "./text";

export const syncChoicesSchema = z.strictObject({
  destination: destinationNameSchema.describe("A name or ID"),
  remoteId: printable(200).min(1).optional().describe("Of an audience that the destination has"),
  remoteName: printable(200)
    .trim()
    .min(1)
    .optional()
    .describe(
      "Of one to make, or the pattern of file names. By default it follows the audience's.",
    ),
  sendsChanges: z.boolean().optional().describe("For files: add and remove files, not the package"),
});
export type SyncChoices = z.infer<typeof syncChoicesSchema>;

export const sendRequestSchema = syncChoicesSchema.extend({
  audience: z.string().describe("A name or ID"),
  ...formatRequestSchema.shape,
  preset: z.string().max(40).optional().describe("By default, the platform's"),
  idType: z.string().max(100).optional().describe("By default, the platform's"),
  name: audienceNameSchema.max(120).optional().describe("For the delivery, if one is made"),
  schedule: timingSchema.optional().describe("For the delivery, if one is made"),
});
export type SendRequest = z.infer<typeof sendRequestSchema>;

export const startedSyncSchema = z.object({
  id: z.string().describe("The sync's"),
  deliveryId: z.string(),
  jobId: z.string().nullable().describe("Null if no run has started, as before approval"),
  warnings: z.array(noticeSchema),
});
export type StartedSync = z.infer<typeof startedSyncSchema>;

export const sendPreviewSchema = figuresSchema.extend({
  syncId: z.string().nullable().describe("The sync that would run again. Null if one is made."),
  remoteName: z.string(),
  audienceSize: z.int(),
  heldBack: z
    .int()
    .describe("Members left out by a holdout, another arm, a limit or recent packages"),
  added: z.int(),
  removed: z.int(),
  changed: z.int(),
  rejected: z.int().describe("Rows that were turned down before, and have not changed"),
  willHold: z.boolean().describe("Whether the run would be held for its size"),
  needsApproval: z.boolean(),
  warnings: z.array(noticeSchema),
});
export type SendPreview = z.infer<typeof sendPreviewSchema>;

export const syncCauseSchema = z.enum([
  "request",
  "delivery",
  "optOut",
  "renewal",
  "resend",
  "retry",
  "followUp",
  "emptying",
]);
export type SyncCause = z.infer<typeof syncCauseSchema>;

export const reasonsSchema = z.array(z.object({ reason: z.string(), count: z.int() }));
export type Reasons = z.infer<typeof reasonsSchema>;

export const outcomeSchema = z.object({
  dropped: reasonsSchema.describe("Rows that it counted, but did not name"),
  failures: z.array(z.string()).describe("Why it failed at requests, which are then sent again"),
  matchRate: remoteStatusSchema.shape.matchRate,
});
/** What a platform that works later has said of a run's requests. */
export type Outcome = z.infer<typeof outcomeSchema>;

const countsSchema = z.object({
  added: z.int().describe("Rows that the destination accepted"),
  removed: z.int(),
  changed: z.int().describe("Members whose tags or further IDs changed"),
  rejected: z.int().describe("Rows that stand rejected, in this run or an earlier one"),
  reasons: reasonsSchema.describe("The commonest"),
});

/** The result of a `send` job. */
export type SendResult = z.infer<typeof countsSchema> & {
  syncId: string;
  members: number;
  warnings: z.infer<typeof noticeSchema>[];
};

export const syncRunSchema = countsSchema
  .extend({
    jobId: z.string(),
    cause: syncCauseSchema,
    state: z
      .enum(["queued", "running", "processing", "succeeded", "partial", "failed", "cancelled"])
      .describe("`processing` while the platform works on it; `partial` if it turned rows down"),
    progress: z.number(),
    step: noticeSchema.nullable(),
    error: noticeSchema.nullable(),
    outcome: outcomeSchema.nullable(),
    status: remoteStatusSchema.nullable().describe("Of the remote audience, after this run"),
    startedAt: z.iso.datetime(),
    finishedAt: z.iso.datetime().nullable(),
  })
  .meta({ id: "SyncRun" });
export type SyncRun = z.infer<typeof syncRunSchema>;

export const syncSchema = z
  .object({
    id: z.string(),
    destinationId: z.string(),
    destinationName: z.string(),
    type: z.string(),
    remote: remoteSchema,
    deliveryId: z.string(),
    deliveryName: z.string(),
    audienceId: z.string(),
    audienceName: z.string(),
    outputId: z.string(),
    format: formatSchema,
    sendsChanges: z.boolean(),
    state: z.enum(["active", "paused", "awaitingApproval", "emptying"]),
    members: z.int().describe("The rows that the destination has accepted"),
    rejected: z.int(),
    refusedRemovals: z.int().describe("Those of the rejected rows that it would not remove"),
    hasUnknownMembers: z
      .boolean()
      .describe(
        "After a restore: whether the remote may hold people who were added after the backup",
      ),
    status: remoteStatusSchema.nullable(),
    lastRun: syncRunSchema.nullable(),
    retryAt: z.iso.datetime().nullable().describe("After a failure"),
    createdBy: z.string(),
    createdAt: z.iso.datetime(),
  })
  .meta({ id: "Sync" });
export type Sync = z.infer<typeof syncSchema>;

export const rejectedRowsSchema = z.object({
  rows: z.array(z.object({ ids: z.array(z.string()), isRemoval: z.boolean(), reason: z.string() })),
  total: z.int(),
});
export type RejectedRows = z.infer<typeof rejectedRowsSchema>;

function changeOf<Side extends z.ZodType>(
  side: Side,
): z.ZodObject<{ before: z.ZodNullable<Side>; after: z.ZodNullable<Side> }> {
  return z.object({ before: side.nullable(), after: side.nullable() });
}

const approvalSummarySchema = z.object({
  deliveryId: z.string(),
  deliveryName: z.string(),
  audienceId: z.string(),
  audienceName: z.string(),
  isChange: z.boolean().describe("Whether an approved version is being sent meanwhile"),
  syncs: z.array(
    syncSchema
      .pick({ id: true, destinationName: true, remote: true, format: true, createdBy: true })
      .extend({ isNew: z.boolean() }),
  ),
});
export type ApprovalSummary = z.infer<typeof approvalSummarySchema>;
export const approvalListSchema = z.object({ approvals: z.array(approvalSummarySchema) });

export const approvalSchema = approvalSummarySchema
  .extend({
    stamp: z.string().describe("Names what is shown here. Approving takes it."),
    audiences: z.array(
      changeOf(
        z.object({
          version: z.int(),
          rule: ruleContentSchema.nullable().describe("Null for a fixed list"),
          count: z.int().describe("When it was saved"),
        }),
      ).extend({ id: z.string(), name: z.string() }),
    ),
    tags: z.array(changeOf(tagDefinitionSchema).extend({ key: z.string() })),
    shaping: changeOf(
      z.object({ limit: z.int().nullable(), excludeDays: z.int().nullable() }),
    ).nullable(),
    counts: z
      .object({ joined: z.int(), left: z.int(), stayed: z.int() })
      .nullable()
      .describe("Of the audience, on the current data. Null if a rule is broken."),
    refusal: noticeSchema.nullable().describe("Why the caller may not approve it"),
  })
  .meta({ id: "Approval" });
export type Approval = z.infer<typeof approvalSchema>;
