import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  fileDescriptionSchema,
  lastImportSchema,
  previewRequestSchema,
  previewSchema,
  userImportSchema,
} from "#shared/imports";
import { startedJobSchema } from "#shared/jobs";
import { matchRatesSchema } from "#shared/matching";
import { describeFile } from "../formats/file";
import { startUserImport } from "./job";
import { matchRatesRequestSchema, measureMatchRates } from "./match-rates";
import { previewFile } from "./preview";
import { findLastImport, startRollback } from "./rollback/job";
import { previewImportJob } from "./trial";

export const importsRouter = router({
  describe: procedureWith("imports:write", "GET /uploads/{uploadId}")
    .meta({ summary: "Tell what type of file an upload is, and list a workbook's sheets" })
    .input(z.strictObject({ uploadId: z.string() }))
    .output(fileDescriptionSchema)
    .query(({ ctx, input, signal }) => describeFile(ctx.stores, input.uploadId, signal)),

  preview: procedureWith("imports:write", "POST /imports/preview")
    .meta({ summary: "Read the first rows of an upload" })
    .input(previewRequestSchema)
    .output(previewSchema)
    .query(({ ctx, input, signal }) => previewFile(ctx.stores, input, signal)),

  matchRates: procedureWith("imports:write", "POST /imports/match-rates")
    .meta({ summary: "Tell how many of an upload's first rows are known, by ID and by identifier" })
    .input(matchRatesRequestSchema)
    .output(matchRatesSchema)
    .query(({ ctx, input, signal }) => measureMatchRates(ctx.stores, input, signal)),

  users: procedureWith("imports:write", "POST /imports/users")
    .meta({ summary: "Start importing users from an upload" })
    .input(userImportSchema)
    .output(z.object({ jobId: z.string() }))
    .mutation(({ ctx, input }) => startUserImport(ctx.stores, ctx.actor, input)),

  dryRun: procedureWith("imports:write", "POST /imports/users/dry-run")
    .meta({ summary: "Start reading a whole upload as an import would, and publish nothing" })
    .input(userImportSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startUserImport(ctx.stores, ctx.actor, input, previewImportJob)),

  last: procedureWith("imports:write", "GET /imports/last")
    .meta({ summary: "Get the import that can be rolled back, if there is one" })
    .output(z.object({ import: lastImportSchema.nullable() }))
    .query(async ({ ctx }) => ({ import: await findLastImport(ctx.stores) })),

  rollBack: procedureWith("imports:write", "POST /imports/{jobId}/rollback")
    .meta({ summary: "Start rolling back the last import of a file of users" })
    .input(
      z.strictObject({
        jobId: z.string(),
        restoreConsent: z
          .boolean()
          .optional()
          .describe(
            "Also bring back the consents that the import took away. This takes `privacy:write`.",
          ),
      }),
    )
    .output(startedJobSchema)
    .mutation(({ ctx, input }) =>
      startRollback(ctx.stores, ctx.actor, input.jobId, input.restoreConsent),
    ),
});
