import { z } from "zod";
import { ruleInputSchema } from "../../engine/rules/parse";
import { listOwners } from "../../kernel/actor/owners";
import { procedureWith, router } from "../../kernel/procedure/procedure";
import {
  audienceDescriptionSchema,
  audienceEditSchema,
  audienceListSchema,
  audienceNameSchema,
  audienceQuerySchema,
  audienceReferenceSchema,
  audienceSchema,
  audienceSummarySchema,
  audienceVersionSchema,
  expectedVersionSchema,
  movementSchema,
  savedAudienceSchema,
  sizePointSchema,
  versionReferenceSchema,
  versionSummarySchema,
} from "../../shared/audiences";
import { deleteAudience } from "./delete";
import { editAudience } from "./edit";
import { countAudiences, getAudience, listAudiences, listSummaries, readSummary } from "./read";
import { saveAudience } from "./save";
import { listSizes } from "./sizes";
import {
  compareVersions,
  duplicateAudience,
  foreseeRestoring,
  listVersions,
  readVersion,
  restoreVersion,
} from "./versions";

const versionFields = {
  rule: ruleInputSchema,
  description: audienceDescriptionSchema.optional(),
  expectedVersion: expectedVersionSchema,
};

export const audiencesRouter = router({
  effectsOfRestoring: procedureWith("audiences:write")
    .input(versionReferenceSchema)
    .query(({ ctx, input }) => foreseeRestoring(ctx.stores, input)),

  list: procedureWith("audiences:read", {
    method: "GET",
    path: "/audiences",
    summary: "List audiences with their current counts",
  })
    .input(audienceQuerySchema)
    .output(audienceListSchema)
    .query(({ ctx, input, signal }) => listAudiences(ctx.stores, input, signal)),

  summaries: procedureWith("audiences:read").query(({ ctx }) => listSummaries(ctx.stores)),

  summary: procedureWith("audiences:read")
    .input(audienceReferenceSchema)
    .query(({ ctx, input }) => readSummary(ctx.stores, input.audience)),

  counts: procedureWith("audiences:read")
    .input(z.strictObject({ ids: z.array(z.string()).max(100) }))
    .query(({ ctx, input, signal }) => countAudiences(ctx.stores, input.ids, signal)),

  owners: procedureWith("audiences:write").query(({ ctx }) => listOwners(ctx.stores.db)),

  get: procedureWith("audiences:read", {
    method: "GET",
    path: "/audiences/{audience}",
    summary: "Read an audience's rule and current count",
  })
    .input(audienceReferenceSchema)
    .output(audienceSchema)
    .query(({ ctx, input, signal }) => getAudience(ctx.stores, input.audience, signal)),

  save: procedureWith("audiences:write", {
    method: "POST",
    path: "/audiences",
    summary: "Save an audience, as a new version if the name exists",
  })
    .input(z.strictObject({ name: audienceNameSchema, ...versionFields }))
    .output(savedAudienceSchema)
    .mutation(({ ctx, input }) => saveAudience(ctx.stores, ctx.actor, input)),

  update: procedureWith("audiences:write", {
    method: "PUT",
    path: "/audiences/{audience}",
    summary: "Save a new version of an audience, perhaps under a new name",
  })
    .input(
      audienceReferenceSchema.extend({ name: audienceNameSchema.optional(), ...versionFields }),
    )
    .output(savedAudienceSchema)
    .mutation(({ ctx, input }) => saveAudience(ctx.stores, ctx.actor, input)),

  edit: procedureWith("audiences:write", {
    method: "PATCH",
    path: "/audiences/{audience}",
    summary: "Rename, describe, label, hand over or archive an audience",
  })
    .input(audienceEditSchema)
    .output(audienceSummarySchema)
    .mutation(({ ctx, input }) => editAudience(ctx.stores, ctx.actor, input)),

  duplicate: procedureWith("audiences:write", {
    method: "POST",
    path: "/audiences/{audience}/duplicate",
    summary: "Copy an audience's current version and labels under a new name",
  })
    .input(audienceReferenceSchema.extend({ name: audienceNameSchema }))
    .output(savedAudienceSchema)
    .mutation(({ ctx, input }) => duplicateAudience(ctx.stores, ctx.actor, input)),

  sizes: procedureWith("audiences:read", {
    method: "GET",
    path: "/audiences/{audience}/sizes",
    summary: "Read an audience's size over time, oldest first",
  })
    .input(audienceReferenceSchema)
    .output(z.object({ points: z.array(sizePointSchema) }))
    .query(async ({ ctx, input }) => ({ points: await listSizes(ctx.stores, input.audience) })),

  versions: procedureWith("audiences:read", {
    method: "GET",
    path: "/audiences/{audience}/versions",
    summary: "List an audience's versions, newest first",
  })
    .input(
      audienceReferenceSchema.extend({
        limit: z.int().min(1).max(500).default(50),
        offset: z.int32().min(0).default(0),
      }),
    )
    .output(z.object({ versions: z.array(versionSummarySchema), total: z.int() }))
    .query(({ ctx, input }) => listVersions(ctx.stores, input)),

  version: procedureWith("audiences:read", {
    method: "GET",
    path: "/audiences/{audience}/versions/{version}",
    summary: "Read one version",
  })
    .input(versionReferenceSchema)
    .output(audienceVersionSchema)
    .query(({ ctx, input }) => readVersion(ctx.stores, input)),

  movement: procedureWith("audiences:read", {
    method: "GET",
    path: "/audiences/{audience}/versions/{version}/movement",
    summary: "Count who joins and leaves between two versions",
  })
    .input(versionReferenceSchema.extend({ from: z.int32().min(1) }))
    .output(movementSchema)
    .query(({ ctx, input, signal }) => compareVersions(ctx.stores, input, signal)),

  restore: procedureWith("audiences:write", {
    method: "POST",
    path: "/audiences/{audience}/versions/{version}/restore",
    summary: "Save an earlier version's rule or members as a new version",
  })
    .input(versionReferenceSchema.extend({ expectedVersion: expectedVersionSchema }))
    .output(savedAudienceSchema)
    .mutation(({ ctx, input }) => restoreVersion(ctx.stores, ctx.actor, input)),

  delete: procedureWith("audiences:write", {
    method: "DELETE",
    path: "/audiences/{audience}",
    summary: "Delete an audience that no other uses",
  })
    .input(audienceReferenceSchema)
    .output(z.object({ id: z.string(), name: z.string() }))
    .mutation(({ ctx, input }) => deleteAudience(ctx.stores, ctx.actor, input.audience)),
});
