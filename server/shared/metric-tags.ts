import { z } from "zod";
import { recipeStateSchema, tagNamingSchema } from "./recipes";

export const metricTagDefinitionSchema = z
  .strictObject({
    metric: z.string().min(1).max(200).describe("A per-user metric's name or ID"),
    column: z.string().min(1).max(1000),
  })
  .meta({ id: "MetricTagDefinition" });
export type MetricTagDefinition = z.infer<typeof metricTagDefinitionSchema>;

export const newMetricTagSchema = tagNamingSchema.extend({ definition: metricTagDefinitionSchema });
export type NewMetricTag = z.infer<typeof newMetricTagSchema>;

export const metricTagSchema = recipeStateSchema
  .extend({ definition: metricTagDefinitionSchema })
  .meta({ id: "MetricTag" });
