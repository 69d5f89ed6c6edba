import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { startedJobSchema } from "#shared/jobs";
import { lookupFilesSchema, lookupImportSchema } from "#shared/lookups";
import { lookupNameSchema } from "#shared/sources";
import { deleteLookupFile, listLookupFiles } from "./files";
import { startLookupImport } from "./job";

export const lookupsRouter = router({
  import: procedureWith("imports:write", "POST /imports/lookups")
    .meta({ summary: "Start importing a lookup table from an upload, or replacing one" })
    .input(lookupImportSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startLookupImport(ctx.stores, ctx.actor, input)),

  files: procedureWith("imports:write", "GET /imports/lookups")
    .meta({ summary: "List the lookup tables that came from files" })
    .output(lookupFilesSchema)
    .query(({ ctx }) => listLookupFiles(ctx.stores)),

  delete: procedureWith("imports:write", "DELETE /imports/lookups/{table}")
    .meta({ summary: "Delete an unused lookup table that came from a file" })
    .input(z.strictObject({ table: lookupNameSchema }))
    .output(z.object({ table: z.string() }))
    .mutation(({ ctx, input }) => deleteLookupFile(ctx.stores, ctx.actor, input.table)),
});
