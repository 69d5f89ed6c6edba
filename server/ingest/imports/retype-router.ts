import { procedureWith, router } from "#kernel/procedure/procedure";
import { startedJobSchema } from "#shared/jobs";
import { retypeSchema } from "#shared/tag-edits";
import { startRetype } from "./retype";

/** Retyping reads a tag's values as an import would, so it lives here and is mounted with the tags' procedures. */
export const retypeRouter = router({
  retype: procedureWith("tags:write", "POST /tags/{key}/retype")
    .meta({ summary: "Start converting an unused tag's values to another kind" })
    .input(retypeSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startRetype(ctx.stores, ctx.actor, input)),
});
