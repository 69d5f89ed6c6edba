import { z } from "zod";
import { audienceNameSchema, snapshotPartSchema } from "./audiences";
import { noticeSchema } from "./notices";
import { pagingSchema } from "./packages";

export const causeSchema = z.enum(["package", "request", "schedule", "change"]);
export type Cause = z.infer<typeof causeSchema>;

export const snapshotSchema = z
  .object({
    id: z.int(),
    name: z.string().nullable().describe("Retention spares a snapshot that has one"),
    audienceId: z.string(),
    audienceName: z.string(),
    audienceVersion: z.int(),
    deliveryId: z.string().nullable(),
    cause: causeSchema,
    audienceSize: z.int().describe("Before shaping"),
    excluded: z.int().describe("Left out for having been in recent packages"),
    members: z.int(),
    entered: z
      .int()
      .nullable()
      .describe("Since the run before; null for the snapshot of a single package"),
    exited: z.int().nullable(),
    hasMovement: z.boolean().describe("Whether those who entered and exited can still be saved"),
    createdAt: z.iso.datetime(),
  })
  .meta({ id: "Snapshot" });
export type Snapshot = z.infer<typeof snapshotSchema>;

export const snapshotQuerySchema = pagingSchema.extend({
  audience: z.string().optional().describe("This audience's, without those of deliveries"),
  delivery: z.string().optional().describe("This delivery's runs, by ID"),
});
export type SnapshotQuery = z.infer<typeof snapshotQuerySchema>;

/** Newest first. */
export const snapshotListSchema = z.object({ snapshots: z.array(snapshotSchema), total: z.int() });
export type SnapshotList = z.infer<typeof snapshotListSchema>;

export const snapshotSavingSchema = z.strictObject({
  id: z.int32(),
  part: snapshotPartSchema.default("members"),
  name: audienceNameSchema.describe("Of the new audience"),
});
export type SnapshotSaving = z.infer<typeof snapshotSavingSchema>;

const cronSchema = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .describe("Five fields, in the workspace's time zone");

/** With neither, there is no schedule. */
export const timingSchema = z.strictObject({
  cron: cronSchema.nullable().default(null),
  onChange: z.boolean().default(false).describe("Also whenever its data or its rule changes"),
});
export type Timing = z.infer<typeof timingSchema>;

export const scheduleSchema = z
  .object({
    cron: z.string().nullable(),
    onChange: z.boolean(),
    nextAt: z.iso
      .datetime()
      .nullable()
      .describe("By the cron expression, or to try again after a failure"),
    jobId: z.string().nullable().describe("The latest run"),
    running: z.boolean(),
    error: noticeSchema.nullable().describe("Why the latest run failed"),
    failures: z.int().describe("Runs that failed in a row"),
  })
  .meta({ id: "Schedule" });
export type Schedule = z.infer<typeof scheduleSchema>;
