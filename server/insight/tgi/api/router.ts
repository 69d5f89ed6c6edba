import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  baseSchema,
  comparisonSchema,
  crossQuerySchema,
  crossTabSchema,
  reportDraftSchema,
  reportListQuerySchema,
  reportListSchema,
  reportNameSchema,
  savedReportSchema,
  tgiQuerySchema,
  tgiReportSchema,
  viewSchema,
} from "#shared/reports";
import { reportCrossTab } from "../cross-tab";
import { compareReports } from "../saved/compare";
import { deleteReport } from "../saved/delete";
import { rerunReport, startReport } from "../saved/job";
import { listReports, readReport } from "../saved/read";
import { viewCrossTab, viewReport } from "../saved/view";
import { reportTgi } from "../tgi";

const idSchema = z.strictObject({ id: z.string() });
const onBaseSchema = idSchema.extend({ base: baseSchema.optional() });

export const reportsRouter = router({
  tgi: procedureWith("reports:read", "POST /tgi")
    .meta({ summary: "Compare audiences with a baseline, value by value" })
    .input(tgiQuerySchema)
    .output(tgiReportSchema)
    .query(({ ctx, input, signal }) => reportTgi(ctx.stores, input, signal)),

  crossTab: procedureWith("reports:read", "POST /tgi/cross-tab")
    .meta({ summary: "Compare audiences with a baseline on pairs of values of two tags" })
    .input(crossQuerySchema)
    .output(crossTabSchema)
    .query(({ ctx, input, signal }) => reportCrossTab(ctx.stores, input, signal)),

  create: procedureWith("reports:write", "POST /reports")
    .meta({ summary: "Save a TGI report, which a job then counts" })
    .input(reportDraftSchema)
    .output(savedReportSchema)
    .mutation(({ ctx, input }) => startReport(ctx.stores, ctx.actor, input)),

  list: procedureWith("reports:read", "GET /reports")
    .meta({ summary: "List saved reports, newest first" })
    .input(reportListQuerySchema)
    .output(reportListSchema)
    .query(({ ctx, input }) => listReports(ctx.stores, input)),

  get: procedureWith("reports:read", "GET /reports/{id}")
    .meta({ summary: "Read a saved report's definition and data version" })
    .input(idSchema)
    .output(savedReportSchema)
    .query(({ ctx, input }) => readReport(ctx.stores, input.id)),

  savedTgi: procedureWith("reports:read", "GET /reports/{id}/tgi")
    .meta({ summary: "Read a saved report's findings, or the values of some of its tags" })
    .input(idSchema.extend(viewSchema.shape))
    .output(tgiReportSchema)
    .query(({ ctx, input }) => viewReport(ctx.stores, input.id, input)),

  savedCrossTab: procedureWith("reports:read", "GET /reports/{id}/cross-tab")
    .meta({ summary: "Read a saved report's cross-tab" })
    .input(onBaseSchema)
    .output(crossTabSchema)
    .query(({ ctx, input }) => viewCrossTab(ctx.stores, input.id, input.base)),

  compare: procedureWith("reports:read", "GET /reports/{id}/comparison")
    .meta({ summary: "Set a saved report against an earlier run" })
    .input(onBaseSchema.extend({ against: z.string().describe("The earlier run's ID") }))
    .output(comparisonSchema)
    .query(({ ctx, input }) => compareReports(ctx.stores, input)),

  rerun: procedureWith("reports:write", "POST /reports/{id}/rerun")
    .meta({ summary: "Run a saved report again on the current data, as a new report" })
    .input(idSchema.extend({ name: reportNameSchema.optional() }))
    .output(savedReportSchema)
    .mutation(({ ctx, input }) => rerunReport(ctx.stores, ctx.actor, input.id, input.name)),

  delete: procedureWith("reports:write", "DELETE /reports/{id}")
    .meta({ summary: "Delete one run of a saved report" })
    .input(idSchema)
    .output(idSchema)
    .mutation(({ ctx, input }) => deleteReport(ctx.stores, ctx.actor, input.id)),
});
