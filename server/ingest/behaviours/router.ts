import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { behaviourEditSchema, behaviourSchema, newBehaviourSchema } from "#shared/behaviours";
import { startedJobSchema } from "#shared/jobs";
import { tagReferenceSchema } from "#shared/tag-edits";
import {
  createBehaviour,
  editBehaviour,
  listBehaviours,
  readBehaviour,
  startRefresh,
} from "./define";

export const behavioursRouter = router({
  list: procedureWith("tags:read", "GET /behaviour-tags")
    .meta({ summary: "List the behaviour tags with their definitions" })
    .output(z.object({ behaviours: z.array(behaviourSchema) }))
    .query(({ ctx }) => listBehaviours(ctx.stores)),

  create: procedureWith("tags:write", "POST /behaviour-tags")
    .meta({ summary: "Define a behaviour tag, and start working it out" })
    .input(newBehaviourSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => createBehaviour(ctx.stores, ctx.actor, input)),

  update: procedureWith("tags:write", "PATCH /behaviour-tags/{key}")
    .meta({ summary: "Change a behaviour tag's schedule, or its definition, which rebuilds it" })
    .input(behaviourEditSchema)
    .output(behaviourSchema)
    .mutation(async ({ ctx, input }) => {
      await editBehaviour(ctx.stores, ctx.actor, input);
      return readBehaviour(ctx.stores, input.key);
    }),

  refresh: procedureWith("tags:write", "POST /behaviour-tags/{key}/refresh")
    .meta({ summary: "Start working a behaviour tag out again" })
    .input(tagReferenceSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startRefresh(ctx.stores, ctx.actor, input.key)),
});
