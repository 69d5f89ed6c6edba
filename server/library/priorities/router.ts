import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  groupEditSchema,
  groupReferenceSchema,
  groupRequestSchema,
  groupSchema,
  groupSummarySchema,
  placesSchema,
  savedGroupSchema,
} from "#shared/priorities";
import { listGroups, previewGroup, readGroup } from "./read";
import { deleteGroup, foreseeGroup, saveGroup } from "./save";

export const prioritiesRouter = router({
  list: procedureWith("audiences:read", "GET /priority-groups")
    .meta({ summary: "List priority groups" })
    .output(z.object({ groups: z.array(groupSummarySchema) }))
    .query(({ ctx }) => listGroups(ctx.stores)),

  get: procedureWith("audiences:read", "GET /priority-groups/{group}")
    .meta({ summary: "Read a priority group, with what each place holds and has lost" })
    .input(groupReferenceSchema)
    .output(groupSchema)
    .query(({ ctx, input, signal }) => readGroup(ctx.stores, input.group, signal)),

  preview: procedureWith("audiences:read")
    .input(z.strictObject({ id: z.guid(), places: placesSchema }))
    .query(({ ctx, input, signal }) => previewGroup(ctx.stores, input, signal)),

  effects: procedureWith("audiences:write")
    .input(groupReferenceSchema.extend({ places: placesSchema }))
    .query(({ ctx, input }) => foreseeGroup(ctx.stores, input)),

  create: procedureWith("audiences:write", "POST /priority-groups")
    .meta({ summary: "Create a priority group, and an audience for each of its places" })
    .input(groupRequestSchema.extend({ id: z.guid().optional().describe("It seeds the draws") }))
    .output(groupSchema)
    .mutation(({ ctx, input }) => saveGroup(ctx.stores, ctx.actor, input)),

  update: procedureWith("audiences:write", "PUT /priority-groups/{group}")
    .meta({ summary: "Change a priority group's name, audiences, order or caps" })
    .input(groupEditSchema)
    .output(savedGroupSchema)
    .mutation(({ ctx, input }) => saveGroup(ctx.stores, ctx.actor, input)),

  delete: procedureWith("audiences:write", "DELETE /priority-groups/{group}")
    .meta({ summary: "Delete a priority group with its places, unless one is in use" })
    .input(groupReferenceSchema)
    .output(z.object({ id: z.string(), name: z.string() }))
    .mutation(({ ctx, input }) => deleteGroup(ctx.stores, ctx.actor, input.group)),
});
