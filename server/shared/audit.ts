import { z } from "zod";

const auditSummarySchema = z.object({
  id: z.int(),
  at: z.iso.datetime(),
  actor: z.object({
    id: z.string(),
    name: z.string(),
    kind: z.string().describe("`account`, `key`, `link` or `system`"),
  }),
  action: z.string(),
  subjectType: z.string(),
  subjectId: z.string(),
  subjectName: z.string().nullable().describe("What the entry itself calls its subject"),
});
export type AuditSummary = z.infer<typeof auditSummarySchema>;

export const auditEntrySchema = auditSummarySchema
  .extend({ before: z.unknown(), after: z.unknown() })
  .meta({ id: "AuditEntry" });
export type AuditEntry = z.infer<typeof auditEntrySchema>;

export const auditQuerySchema = z.strictObject({
  search: z.string().trim().max(200).optional().describe("In any field, before and after included"),
  actions: z.array(z.string()).max(100).optional(),
  actorId: z.string().optional(),
  subjectId: z.string().optional(),
  from: z.iso.datetime({ offset: true }).optional(),
  to: z.iso.datetime({ offset: true }).optional().describe("Exclusive"),
  cursor: z.int().min(1).optional().describe("The `next` of the page before"),
  limit: z.int().min(1).max(500).default(50),
});
export type AuditQuery = z.infer<typeof auditQuerySchema>;

/** Newest first. */
export const auditPageSchema = z.object({
  entries: z.array(auditSummarySchema),
  next: z.int().nullable(),
});
export type AuditPage = z.infer<typeof auditPageSchema>;

/** The actions by which users' IDs leave Corral, or are made ready to. */
export const EXPORT_ACTIONS = [
  "package.create",
  "package.rebuild",
  "delivery.create",
  "delivery.addOutput",
  "delivery.run",
  "delivery.release",
  "user.export",
  "backup.download",
  "package.download",
  "package.pull",
  "link.create",
  "sync.create",
  "sync.send",
  "audience.downloadUnmatched",
];
