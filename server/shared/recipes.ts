// What formula tags and metrics' tags have in common: each is refreshed when its inputs change.
import { z } from "zod";
import { jobSchema } from "./jobs";
import { printableSchema, tagEditSchema } from "./tag-edits";

/** What is said of any tag that is defined and not loaded. */
export const tagNamingSchema = tagEditSchema
  .pick({ name: true, description: true, category: true, restricted: true })
  .extend({ key: printableSchema(200) });
export type TagNaming = z.infer<typeof tagNamingSchema>;

export const recipeStateSchema = z.object({
  key: z.string(),
  name: z.string(),
  refreshedAt: z.iso.datetime().nullable(),
  isBehind: z.boolean().describe("Whether its inputs have changed since its last refresh"),
  job: jobSchema.nullable().describe("The latest refresh"),
});
export type RecipeState = z.infer<typeof recipeStateSchema>;
