import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  packageListSchema,
  packageQuerySchema,
  packageRequestSchema,
  packageSchema,
} from "#shared/packages";
import { deletePackage } from "./delete";
import { listPackages, readPackage } from "./read";
import { startPackage, startRebuild } from "./start";

const byIdSchema = z.strictObject({ id: z.string() });
const startedSchema = z.object({ id: z.string(), jobId: z.string() });

export const packagesRouter = router({
  list: procedureWith("packages:read", "GET /packages")
    .meta({ summary: "List packages, newest first" })
    .input(packageQuerySchema)
    .output(packageListSchema)
    .query(({ ctx, input }) => listPackages(ctx.stores, ctx.actor, input)),

  get: procedureWith("packages:read", "GET /packages/{id}")
    .meta({ summary: "Read a package's figures, files and links" })
    .input(byIdSchema)
    .output(packageSchema)
    .query(({ ctx, input }) => readPackage(ctx.stores, ctx.actor, input.id)),

  create: procedureWith("packages:write", "POST /packages")
    .meta({ summary: "Start building a package of an audience or a snapshot" })
    .input(packageRequestSchema)
    .output(startedSchema)
    .mutation(({ ctx, input }) => startPackage(ctx.stores, ctx.actor, input)),

  rebuild: procedureWith("packages:write", "POST /packages/{id}/rebuild")
    .meta({ summary: "Start writing a package's files again, from the same snapshot" })
    .input(byIdSchema)
    .output(startedSchema)
    .mutation(({ ctx, input }) => startRebuild(ctx.stores, ctx.actor, input.id)),

  delete: procedureWith("packages:write", "DELETE /packages/{id}")
    .meta({ summary: "Delete a package, its files and its links" })
    .input(byIdSchema)
    .output(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => deletePackage(ctx.stores, ctx.actor, input.id)),
});
