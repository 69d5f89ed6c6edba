import { procedureWith, router } from "#kernel/procedure/procedure";
import { savedAudienceSchema } from "#shared/audiences";
import { overlapQuerySchema, overlapSchema, regionSavingSchema } from "#shared/overlap";
import { measureOverlap, saveRegion } from "./overlap";

export const overlapRouter = router({
  measure: procedureWith("reports:read", "POST /overlap")
    .meta({ summary: "Count the users in every combination of up to ten audiences" })
    .input(overlapQuerySchema)
    .output(overlapSchema)
    .query(({ ctx, input, signal }) => measureOverlap(ctx.stores, input, signal)),

  save: procedureWith("audiences:write", "POST /overlap/audiences")
    .meta({ summary: "Save a region of an overlap as a new audience" })
    .input(regionSavingSchema)
    .output(savedAudienceSchema)
    .mutation(({ ctx, input }) => saveRegion(ctx.stores, ctx.actor, input)),
});
