import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { startedJobSchema } from "#shared/jobs";
import {
  foundRowSchema,
  foundRowsSchema,
  metricDefinitionSchema,
  metricDraftSchema,
  metricKeySchema,
  metricKeysSchema,
  metricPreviewQuerySchema,
  metricPreviewSchema,
  metricReferenceSchema,
  metricSchema,
  metricTemplateSchema,
  topQuerySchema,
  topRowsSchema,
} from "#shared/metrics";
import { ruleContentSchema } from "#shared/rule";
import { lookUpRow, lookUpRows, readRuleOfRow, readTop } from "./look-up";
import { previewMetric } from "./preview";
import { listMetrics, readMetric } from "./read";
import { deleteMetric, saveMetric, startCompute } from "./save";
import { fillTemplate } from "./templates";

const rowReferenceSchema = metricReferenceSchema.extend({ key: metricKeySchema });

// `/metrics` is where Prometheus scrapes.
export const metricsRouter = router({
  list: procedureWith("metrics:read", "GET /served-metrics")
    .meta({ summary: "List the metrics with their state and delays" })
    .output(z.object({ metrics: z.array(metricSchema) }))
    .query(async ({ ctx }) => ({ metrics: await listMetrics(ctx.stores, ctx.actor) })),

  get: procedureWith("metrics:read", "GET /served-metrics/{metric}")
    .meta({ summary: "Read a metric's definition, state and delays" })
    .input(metricReferenceSchema)
    .output(metricSchema)
    .query(({ ctx, input }) => readMetric(ctx.stores, ctx.actor, input.metric)),

  top: procedureWith("metrics:read", "GET /served-metrics/{metric}/rows")
    .meta({ summary: "Read a metric's top rows" })
    .input(topQuerySchema)
    .output(topRowsSchema)
    .query(({ ctx, input, signal }) => readTop(ctx.stores, input, signal)),

  row: procedureWith("metrics:read", "GET /served-metrics/{metric}/rows/{key}")
    .meta({ summary: "Look up a metric's row by its key" })
    .input(rowReferenceSchema)
    .output(foundRowSchema)
    .query(({ ctx, input, signal }) =>
      lookUpRow(ctx.stores, input.metric, "rows", input.key, signal),
    ),

  rows: procedureWith("metrics:read", "POST /served-metrics/{metric}/rows")
    .meta({ summary: "Look up many of a metric's rows" })
    .input(metricReferenceSchema.extend({ keys: metricKeysSchema }))
    .output(foundRowsSchema)
    .query(({ ctx, input, signal }) =>
      lookUpRows(ctx.stores, input.metric, "rows", input.keys, signal),
    ),

  rule: procedureWith("metrics:read", "GET /served-metrics/{metric}/rows/{key}/rule")
    .meta({ summary: "Read the rule for the users who engaged with a row" })
    .input(rowReferenceSchema)
    .output(z.object({ rule: ruleContentSchema }))
    .query(async ({ ctx, input }) => ({
      rule: await readRuleOfRow(ctx.stores, input.metric, input.key),
    })),

  user: procedureWith("features:read", "GET /served-metrics/{metric}/users/{id}")
    .meta({ summary: "Look up a user's features" })
    .input(metricReferenceSchema.extend({ id: metricKeySchema }))
    .output(foundRowSchema)
    .query(({ ctx, input, signal }) =>
      lookUpRow(ctx.stores, input.metric, "users", input.id, signal),
    ),

  users: procedureWith("features:read", "POST /served-metrics/{metric}/users")
    .meta({ summary: "Look up many users' features" })
    .input(metricReferenceSchema.extend({ ids: metricKeysSchema }))
    .output(foundRowsSchema)
    .query(({ ctx, input, signal }) =>
      lookUpRows(ctx.stores, input.metric, "users", input.ids, signal),
    ),

  template: procedureWith("data:write", "POST /metric-drafts")
    .meta({ summary: "Fill in a template, which stores nothing" })
    .input(z.strictObject({ template: metricTemplateSchema }))
    .output(metricDraftSchema)
    .query(async ({ ctx, input }) => fillTemplate(await ctx.stores.catalog.read(), input.template)),

  preview: procedureWith("data:write", "POST /metric-previews")
    .meta({ summary: "Run a metric's query, and store nothing" })
    .input(metricPreviewQuerySchema)
    .output(metricPreviewSchema)
    .query(({ ctx, input, signal }) => previewMetric(ctx.stores, input, signal)),

  create: procedureWith("data:write", "POST /served-metrics")
    .meta({ summary: "Define a metric, and start computing it" })
    .input(metricDefinitionSchema)
    .output(metricSchema)
    .mutation(async ({ ctx: { stores, actor }, input }) =>
      readMetric(stores, actor, await saveMetric(stores, actor, input)),
    ),

  update: procedureWith("data:write", "PUT /served-metrics/{metric}")
    .meta({ summary: "Replace a metric's definition" })
    .input(metricDefinitionSchema.extend(metricReferenceSchema.shape))
    .output(metricSchema)
    .mutation(async ({ ctx: { stores, actor }, input: { metric, ...definition } }) =>
      readMetric(stores, actor, await saveMetric(stores, actor, definition, metric)),
    ),

  refresh: procedureWith("data:write", "POST /served-metrics/{metric}/refresh")
    .meta({ summary: "Start computing a metric now, without waiting for its inputs" })
    .input(metricReferenceSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startCompute(ctx.stores, ctx.actor, input.metric)),

  delete: procedureWith("data:write", "DELETE /served-metrics/{metric}")
    .meta({ summary: "Delete a metric, and its keys in Redis" })
    .input(metricReferenceSchema)
    .output(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => deleteMetric(ctx.stores, ctx.actor, input.metric)),
});
