import { z } from "zod";
import { auditEntrySchema, auditPageSchema, auditQuerySchema } from "#shared/audit";
import { hiddenPattern } from "../catalog/mentions";
import { procedureWith, router } from "../procedure/procedure";
import { listAuditFilters, readAuditEntry, searchAudit } from "./read";

export const auditRouter = router({
  list: procedureWith("audit:read", "GET /audit")
    .meta({ summary: "Search the audit log, newest first" })
    .input(auditQuerySchema)
    .output(auditPageSchema)
    .query(async ({ ctx, input }) =>
      searchAudit(ctx.stores.db, input, hiddenPattern(await ctx.stores.catalog.read())),
    ),

  get: procedureWith("audit:read", "GET /audit/{id}")
    .meta({ summary: "Read an audit entry with its before and after" })
    .input(z.strictObject({ id: z.int().min(1) }))
    .output(auditEntrySchema)
    .query(async ({ ctx, input }) =>
      readAuditEntry(ctx.stores.db, input.id, hiddenPattern(await ctx.stores.catalog.read())),
    ),

  filters: procedureWith("audit:read").query(({ ctx }) => listAuditFilters(ctx.stores.db)),
});
