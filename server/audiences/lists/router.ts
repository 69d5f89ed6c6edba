import { startedJobSchema } from "../../shared/jobs";
import { procedureWith, router } from "../../trpc/procedure";
import { listImportSchema } from "./input";
import { startListImport } from "./job";

export const listsRouter = router({
  import: procedureWith("audiences:write", {
    method: "POST",
    path: "/lists",
    summary: "Start matching an upload's entries to users, and save them as an audience",
  })
    .input(listImportSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startListImport(ctx.stores, ctx.actor, input)),
});
