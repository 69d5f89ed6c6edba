import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  latestLinkRequestSchema,
  linkRequestSchema,
  linkSchema,
  pagingSchema,
  pullListSchema,
} from "#shared/packages";
import { createLink, listPulls, resendLink, revokeLink } from "./manage";

const id = z.string();

export const linksRouter = router({
  toPackage: procedureWith("packages:write", "POST /packages/{id}/links")
    .meta({ summary: "Make a link to a package. It needs no account." })
    .input(linkRequestSchema.extend({ id }))
    .output(linkSchema)
    .mutation(({ ctx, input }) =>
      createLink(ctx.stores, ctx.actor, { packageId: input.id }, input),
    ),

  toLatest: procedureWith("packages:write", "POST /outputs/{id}/links")
    .meta({ summary: "Make a link that always serves the latest package of a delivery's output" })
    .input(latestLinkRequestSchema.extend({ id }))
    .output(linkSchema)
    .mutation(({ ctx, input }) => createLink(ctx.stores, ctx.actor, { outputId: input.id }, input)),

  resend: procedureWith("packages:write", "POST /links/{id}/resend")
    .meta({ summary: "Make the next add file of a link to the latest hold everything" })
    .input(z.strictObject({ id }))
    .output(linkSchema)
    .mutation(({ ctx, input }) => resendLink(ctx.stores, ctx.actor, input.id)),

  revoke: procedureWith("packages:write", "DELETE /links/{id}")
    .meta({ summary: "Revoke a link" })
    .input(z.strictObject({ id }))
    .output(linkSchema)
    .mutation(({ ctx, input }) => revokeLink(ctx.stores, ctx.actor, input.id)),

  pulls: procedureWith("packages:read", "GET /links/{id}/pulls")
    .meta({ summary: "List a link's pulls, newest first" })
    .input(pagingSchema.extend({ id }))
    .output(pullListSchema)
    .query(({ ctx, input }) => listPulls(ctx.stores, ctx.actor, input)),
});
