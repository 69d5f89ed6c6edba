import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { startedJobSchema } from "#shared/jobs";
import { metricTagSchema, newMetricTagSchema } from "#shared/metric-tags";
import { tagReferenceSchema } from "#shared/tag-edits";
import { createMetricTag } from "./define";
import { metricTags } from "./refresh";

export const metricTagsRouter = router({
  list: procedureWith("tags:read", "GET /metric-tags")
    .meta({ summary: "List the tags that repeat a column of a per-user metric" })
    .output(z.object({ tags: z.array(metricTagSchema) }))
    .query(async ({ ctx }) => ({ tags: await metricTags.list(ctx.stores) })),

  create: procedureWith("tags:write", "POST /metric-tags")
    .meta({ summary: "Make a tag of a per-user metric's column" })
    .input(newMetricTagSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => createMetricTag(ctx.stores, ctx.actor, input)),

  refresh: procedureWith("tags:write", "POST /metric-tags/{key}/refresh")
    .meta({ summary: "Start reading a metric's tag from its latest result again" })
    .input(tagReferenceSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => metricTags.startRefresh(ctx.stores, ctx.actor, input.key)),
});
