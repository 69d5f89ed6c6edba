import { z } from "zod";
import { noticeSchema } from "./notices";

export const MOST_BACKFILL_RUNS = 1000;

const nodeKindSchema = z.enum([
  "source",
  "tag",
  "identifier",
  "event",
  "lookup",
  "audience",
  "delivery",
  "package",
  "sync",
  "metric",
  "check",
  "identity",
]);
export type NodeKind = z.infer<typeof nodeKindSchema>;

/** A task, a node of the lineage graph and the subject of an alert all go by this. */
export function nodeId(kind: NodeKind, id: string | number): string {
  return `${kind}:${id}`;
}

export function kindOfNode(id: string): NodeKind {
  return nodeKindSchema.parse(id.split(":")[0]);
}

/** The ID that `nodeId` was given. */
export function keyOfNode(id: string): string {
  return id.slice(id.indexOf(":") + 1);
}

export const runSchema = z
  .object({
    id: z.string(),
    cause: z.enum(["schedule", "change", "backfill", "manual"]),
    state: z.enum(["waiting", "running", "succeeded", "skipped", "failed", "cancelled"]),
    start: z.iso.datetime().describe("Of its window, included"),
    end: z.iso.datetime().describe("Of its window, not included. It is due from then on."),
    attempts: z.int(),
    jobId: z.string().nullable(),
    reason: noticeSchema.nullable().describe("What it waits for, or why it failed"),
    finishedAt: z.iso.datetime().nullable(),
  })
  .meta({ id: "TaskRun" });
export type Run = z.infer<typeof runSchema>;

export const taskSchema = z
  .object({
    id: z.string(),
    kind: nodeKindSchema,
    name: z.string(),
    cron: z.string().nullable(),
    onChange: z.boolean().describe("Whether it also runs when what it reads changes"),
    state: z.enum(["idle", "waiting", "running", "failed", "paused"]),
    reason: noticeSchema.nullable().describe("What it waits for, or why it failed"),
    dueAt: z.iso.datetime().nullable().describe("Of the run that is waiting or under way"),
    isLate: z.boolean(),
    nextAt: z.iso.datetime().nullable(),
    succeededAt: z.iso.datetime().nullable(),
    openRuns: z.int(),
    hasRuns: z.boolean().describe("Whether any of its runs is on record"),
    canBackfill: z.boolean(),
  })
  .meta({ id: "Task" });
export type Task = z.infer<typeof taskSchema>;

export const taskReferenceSchema = z.strictObject({ task: z.string().max(300) });

export const backfillSchema = taskReferenceSchema.extend({
  from: z.iso.date().describe("The first day, in the workspace's time zone"),
  to: z.iso.date().describe("The last day"),
});
export type Backfill = z.infer<typeof backfillSchema>;

const healthSchema = z.enum(["ok", "waiting", "warning", "broken"]);
export type Health = z.infer<typeof healthSchema>;

export const lineageSchema = z.object({
  nodes: z.array(
    z.object({
      id: z.string(),
      kind: nodeKindSchema,
      name: z.string(),
      inputs: z.array(z.string()),
      health: healthSchema,
      reason: noticeSchema.nullable(),
      affectedBy: z.array(z.string()).describe("The broken nodes that it is built on"),
    }),
  ),
});
export type Lineage = z.infer<typeof lineageSchema>;
export type LineageNode = Lineage["nodes"][number];

export const alertSchema = z
  .object({
    id: z.string(),
    subject: z.string().describe("A node of the lineage graph"),
    name: z.string(),
    severity: z.enum(["warning", "broken"]),
    reason: noticeSchema,
    openedAt: z.iso.datetime(),
    resolvedAt: z.iso.datetime().nullable(),
  })
  .meta({ id: "Alert" });
export type Alert = z.infer<typeof alertSchema>;
