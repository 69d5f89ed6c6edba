import { z } from "zod";
import {
  linkRequestSchema,
  linkSchema,
  packageListSchema,
  packageQuerySchema,
  packageRequestSchema,
  packageSchema,
} from "../shared/packages";
import { procedureWith, router } from "../trpc/procedure";
import { startPackage } from "./build";
import { deletePackage } from "./delete";
import { createLink, revokeLink } from "./links";
import { listPackages, readPackage } from "./read";

const byIdSchema = z.strictObject({ id: z.string() });

export const packagesRouter = router({
  list: procedureWith("packages:read", {
    method: "GET",
    path: "/packages",
    summary: "List packages, newest first",
  })
    .input(packageQuerySchema)
    .output(packageListSchema)
    .query(({ ctx, input }) => listPackages(ctx.stores, ctx.actor, input)),

  get: procedureWith("packages:read", {
    method: "GET",
    path: "/packages/{id}",
    summary: "Read a package's figures and links",
  })
    .input(byIdSchema)
    .output(packageSchema)
    .query(({ ctx, input }) => readPackage(ctx.stores, ctx.actor, input.id)),

  create: procedureWith("packages:write", {
    method: "POST",
    path: "/packages",
    summary: "Start building a package of an audience",
  })
    .input(packageRequestSchema)
    .output(z.object({ id: z.string(), jobId: z.string() }))
    .mutation(({ ctx, input }) => startPackage(ctx.stores, ctx.actor, input)),

  delete: procedureWith("packages:write", {
    method: "DELETE",
    path: "/packages/{id}",
    summary: "Delete a package, its file and its links",
  })
    .input(byIdSchema)
    .output(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => deletePackage(ctx.stores, ctx.actor, input.id)),

  createLink: procedureWith("packages:write", {
    method: "POST",
    path: "/packages/{id}/links",
    summary: "Make a link that needs no account",
  })
    .input(linkRequestSchema)
    .output(linkSchema)
    .mutation(({ ctx, input }) => createLink(ctx.stores, ctx.actor, input)),

  revokeLink: procedureWith("packages:write", {
    method: "DELETE",
    path: "/packages/{id}/links/{linkId}",
    summary: "Revoke a link",
  })
    .input(byIdSchema.extend({ linkId: z.string() }))
    .output(linkSchema)
    .mutation(({ ctx, input }) => revokeLink(ctx.stores, ctx.actor, input.id, input.linkId)),
});
