import { z } from "zod";
import { ruleInputSchema } from "../rules/parse";
import {
  audienceDescriptionSchema,
  audienceListSchema,
  audienceNameSchema,
  audienceReferenceSchema,
  audienceSchema,
  savedAudienceSchema,
} from "../shared/audiences";
import { procedureWith, router } from "../trpc/procedure";
import { deleteAudience } from "./delete";
import { getAudience, listAudiences, listSummaries } from "./read";
import { saveAudience } from "./save";

const versionFields = {
  rule: ruleInputSchema,
  description: audienceDescriptionSchema.optional(),
  expectedVersion: z
    .int()
    .min(0)
    .optional()
    .describe(
      "Answer 409 unless this is the current version; 0 means that the audience must be new",
    ),
};

export const audiencesRouter = router({
  list: procedureWith("audiences:read", {
    method: "GET",
    path: "/audiences",
    summary: "List audiences with their current counts",
  })
    .output(audienceListSchema)
    .query(({ ctx, signal }) => listAudiences(ctx.stores, signal)),

  summaries: procedureWith("audiences:read").query(({ ctx }) => listSummaries(ctx.stores)),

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

  delete: procedureWith("audiences:write", {
    method: "DELETE",
    path: "/audiences/{audience}",
    summary: "Delete an audience that no other uses",
  })
    .input(audienceReferenceSchema)
    .output(z.object({ id: z.string(), name: z.string() }))
    .mutation(({ ctx, input }) => deleteAudience(ctx.stores, ctx.actor, input.audience)),
});
