import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { audienceReferenceSchema } from "#shared/audiences";
import { startedJobSchema } from "#shared/jobs";
import { findListType } from "./id-type";
import { listImportSchema } from "./input";
import { startListImport } from "./job";

export const listsRouter = router({
  import: procedureWith("audiences:write", "POST /lists")
    .meta({ summary: "Start matching an upload's entries to users, and save them as an audience" })
    .input(listImportSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startListImport(ctx.stores, ctx.actor, input)),

  idType: procedureWith("audiences:read", "GET /lists/{audience}/id-type")
    .meta({ summary: "Get the ID type that an upload to this list is matched on by default" })
    .input(audienceReferenceSchema)
    .output(z.object({ idType: z.string() }))
    .query(async ({ ctx, input }) => {
      const audience = (await ctx.stores.catalog.read()).requireAudience(input.audience);
      return { idType: await findListType(ctx.stores.db, audience) };
    }),
});
