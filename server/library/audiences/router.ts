import { z } from "zod";
import { ruleInputSchema } from "#engine/rules/parse";
import { listOwners } from "#kernel/actor/owners";
import { procedureWith, router } from "#kernel/procedure/procedure";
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
} from "#shared/audiences";
import { deleteAudience } from "./delete";
import { editAudience } from "./edit";
import { setLock } from "./lock";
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

  list: procedureWith("audiences:read", "GET /audiences")
    .meta({ summary: "List audiences with their current counts" })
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

  get: procedureWith("audiences:read", "GET /audiences/{audience}")
    .meta({ summary: "Read an audience's rule and current count" })
    .input(audienceReferenceSchema)
    .output(audienceSchema)
    .query(({ ctx, input, signal }) => getAudience(ctx.stores, input.audience, signal)),

  save: procedureWith("audiences:write", "POST /audiences")
    .meta({ summary: "Save an audience, as a new version if the name exists" })
    .input(z.strictObject({ name: audienceNameSchema, ...versionFields }))
    .output(savedAudienceSchema)
    .mutation(({ ctx, input }) => saveAudience(ctx.stores, ctx.actor, input)),

  update: procedureWith("audiences:write", "PUT /audiences/{audience}")
    .meta({ summary: "Save a new version of an audience, perhaps under a new name" })
    .input(
      audienceReferenceSchema.extend({ name: audienceNameSchema.optional(), ...versionFields }),
    )
    .output(savedAudienceSchema)
    .mutation(({ ctx, input }) => saveAudience(ctx.stores, ctx.actor, input)),

  edit: procedureWith("audiences:write", "PATCH /audiences/{audience}")
    .meta({ summary: "Rename, describe, label, hand over or archive an audience" })
    .input(audienceEditSchema)
    .output(audienceSummarySchema)
    .mutation(({ ctx, input }) => editAudience(ctx.stores, ctx.actor, input)),

  lock: procedureWith("audiences:write", "PUT /audiences/{audience}/lock")
    .meta({ summary: "Lock an audience against changes, as its owner or an admin" })
    .input(audienceReferenceSchema)
    .output(audienceSummarySchema)
    .mutation(({ ctx, input }) => setLock(ctx.stores, ctx.actor, input.audience, true)),

  unlock: procedureWith("audiences:write", "DELETE /audiences/{audience}/lock")
    .meta({ summary: "Unlock an audience, as its owner or an admin" })
    .input(audienceReferenceSchema)
    .output(audienceSummarySchema)
    .mutation(({ ctx, input }) => setLock(ctx.stores, ctx.actor, input.audience, false)),

  duplicate: procedureWith("audiences:write", "POST /audiences/{audience}/duplicate")
    .meta({ summary: "Copy an audience's current version and labels under a new name" })
    .input(audienceReferenceSchema.extend({ name: audienceNameSchema }))
    .output(savedAudienceSchema)
    .mutation(({ ctx, input }) => duplicateAudience(ctx.stores, ctx.actor, input)),

  sizes: procedureWith("audiences:read", "GET /audiences/{audience}/sizes")
    .meta({ summary: "Read an audience's size over time, oldest first" })
    .input(audienceReferenceSchema)
    .output(z.object({ points: z.array(sizePointSchema) }))
    .query(async ({ ctx, input }) => ({ points: await listSizes(ctx.stores, input.audience) })),

  versions: procedureWith("audiences:read", "GET /audiences/{audience}/versions")
    .meta({ summary: "List an audience's versions, newest first" })
    .input(
      audienceReferenceSchema.extend({
        limit: z.int().min(1).max(500).default(50),
        offset: z.int32().min(0).default(0),
      }),
    )
    .output(z.object({ versions: z.array(versionSummarySchema), total: z.int() }))
    .query(({ ctx, input }) => listVersions(ctx.stores, input)),

  version: procedureWith("audiences:read", "GET /audiences/{audience}/versions/{version}")
    .meta({ summary: "Read one version" })
    .input(versionReferenceSchema)
    .output(audienceVersionSchema)
    .query(({ ctx, input }) => readVersion(ctx.stores, input)),

  movement: procedureWith("audiences:read", "GET /audiences/{audience}/versions/{version}/movement")
    .meta({ summary: "Count who joins and leaves between two versions" })
    .input(versionReferenceSchema.extend({ from: z.int32().min(1) }))
    .output(movementSchema)
    .query(({ ctx, input, signal }) => compareVersions(ctx.stores, input, signal)),

  restore: procedureWith("audiences:write", "POST /audiences/{audience}/versions/{version}/restore")
    .meta({ summary: "Save an earlier version's rule or members as a new version" })
    .input(versionReferenceSchema.extend({ expectedVersion: expectedVersionSchema }))
    .output(savedAudienceSchema)
    .mutation(({ ctx, input }) => restoreVersion(ctx.stores, ctx.actor, input)),

  delete: procedureWith("audiences:write", "DELETE /audiences/{audience}")
    .meta({ summary: "Delete an audience that no other uses" })
    .input(audienceReferenceSchema)
    .output(z.object({ id: z.string(), name: z.string() }))
    .mutation(({ ctx, input }) => deleteAudience(ctx.stores, ctx.actor, input.audience)),
});
