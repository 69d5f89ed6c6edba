import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  cellSavingSchema,
  funnelQuerySchema,
  funnelSchema,
  pathsQuerySchema,
  pathsSchema,
  retentionQuerySchema,
  retentionSchema,
  topValuesQuerySchema,
  topValuesSchema,
  trendQuerySchema,
  trendSchema,
} from "#shared/analyses";
import { startedJobSchema } from "#shared/jobs";
import { measureFunnel } from "./funnel";
import { tracePaths } from "./paths";
import { measureRetention } from "./retention";
import { startSavingCell } from "./save-cell";
import { rankTopValues } from "./top-values";
import { measureTrend } from "./trend";

export const analysesRouter = router({
  trend: procedureWith("reports:read", "POST /analyses/trend")
    .meta({ summary: "Count an event, its users and a sum, period by period" })
    .input(trendQuerySchema)
    .output(trendSchema)
    .query(({ ctx, input, signal }) => measureTrend(ctx.stores, input, signal)),

  topValues: procedureWith("reports:read", "POST /analyses/top-values")
    .meta({ summary: "Rank the values of an event's property" })
    .input(topValuesQuerySchema)
    .output(topValuesSchema)
    .query(({ ctx, input, signal }) => rankTopValues(ctx.stores, input, signal)),

  funnel: procedureWith("reports:read", "POST /analyses/funnel")
    .meta({ summary: "Count the users who reach each step within a window" })
    .input(funnelQuerySchema)
    .output(funnelSchema)
    .query(({ ctx, input, signal }) => measureFunnel(ctx.stores, input, signal)),

  paths: procedureWith("reports:read", "POST /analyses/paths")
    .meta({ summary: "Trace what users did after or before an event" })
    .input(pathsQuerySchema)
    .output(pathsSchema)
    .query(({ ctx, input, signal }) => tracePaths(ctx.stores, input, signal)),

  retention: procedureWith("reports:read", "POST /analyses/retention")
    .meta({ summary: "Count the users of each cohort who come back" })
    .input(retentionQuerySchema)
    .output(retentionSchema)
    .query(({ ctx, input, signal }) => measureRetention(ctx.stores, input, signal)),

  saveCell: procedureWith("audiences:write", "POST /analyses/audiences")
    .meta({ summary: "Start saving a bar, step or cell as a new audience" })
    .input(cellSavingSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startSavingCell(ctx.stores, ctx.actor, input)),
});
