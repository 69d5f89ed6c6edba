import { z } from "zod";
import { previewSchema, readingSchema, userImportSchema } from "../shared/imports";
import { procedureWith, router } from "../trpc/procedure";
import { startUserImport } from "./job";
import { previewFile } from "./preview";

export const importsRouter = router({
  preview: procedureWith("imports:write", {
    method: "POST",
    path: "/imports/preview",
    summary: "Read the first rows of an upload",
  })
    .input(readingSchema)
    .output(previewSchema)
    .query(({ ctx, input, signal }) => previewFile(ctx.stores, input, signal)),

  users: procedureWith("imports:write", {
    method: "POST",
    path: "/imports/users",
    summary: "Start importing users from an upload",
  })
    .input(userImportSchema)
    .output(z.object({ jobId: z.string() }))
    .mutation(({ ctx, input }) => startUserImport(ctx.stores, ctx.actor, input)),
});
