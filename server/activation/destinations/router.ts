import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  destinationCheckSchema,
  destinationNameSchema,
  destinationReferenceSchema,
  destinationSchema,
  platformSchema,
  remoteSchema,
  savedDestinationSchema,
} from "#shared/destinations";
import { expectedUpdatedAtSchema } from "#shared/edits";
import { PLATFORMS } from "../platforms/registry";
import { findDestination } from "./access";
import { checkDestination, listRemotes } from "./ask";
import { deleteDestination, listDestinations, saveDestination } from "./manage";
import { describePlatform, givenSettingsSchema } from "./settings";

const draftSchema = z.strictObject({
  name: destinationNameSchema,
  settings: givenSettingsSchema,
  needsApproval: z
    .boolean()
    .optional()
    .describe("Whether a second account must approve each new sync, and changes to its audience"),
});

export const destinationsRouter = router({
  platforms: procedureWith("packages:read", "GET /platforms")
    .meta({ summary: "List the types of destination, with their settings" })
    .output(z.object({ platforms: z.array(platformSchema) }))
    .query(() => ({ platforms: PLATFORMS.map(describePlatform) })),

  list: procedureWith("packages:read", "GET /destinations")
    .meta({ summary: "List the destinations, without their secrets" })
    .output(z.object({ destinations: z.array(destinationSchema) }))
    .query(async ({ ctx }) => ({ destinations: await listDestinations(ctx.stores.db, ctx.actor) })),

  create: procedureWith("destinations:write", "POST /destinations")
    .meta({ summary: "Add a destination" })
    .input(draftSchema)
    .output(savedDestinationSchema)
    .mutation(({ ctx, input }) => saveDestination(ctx.stores, ctx.actor, input)),

  update: procedureWith("destinations:write", "PUT /destinations/{destination}")
    .meta({ summary: "Replace a destination. Secrets stay only if its other settings do." })
    .input(
      draftSchema.extend({
        ...destinationReferenceSchema.shape,
        expectedUpdatedAt: expectedUpdatedAtSchema,
        hasMoved: z
          .boolean()
          .optional()
          .describe("Confirms that a changed address leads to the same place, with its members"),
      }),
    )
    .output(savedDestinationSchema)
    .mutation(({ ctx, input: { destination, expectedUpdatedAt, ...draft } }) =>
      saveDestination(ctx.stores, ctx.actor, draft, { reference: destination, expectedUpdatedAt }),
    ),

  delete: procedureWith("destinations:write", "DELETE /destinations/{destination}")
    .meta({ summary: "Remove a destination that has no sync" })
    .input(destinationReferenceSchema)
    .output(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => deleteDestination(ctx.stores, ctx.actor, input.destination)),

  check: procedureWith("destinations:write", "POST /destinations/{destination}/checks")
    .meta({ summary: "Test the connection to a destination" })
    .input(destinationReferenceSchema)
    .output(destinationCheckSchema)
    .mutation(({ ctx, input }) => checkDestination(ctx.stores, input.destination)),

  remotes: procedureWith("packages:write", "GET /destinations/{destination}/remotes")
    .meta({
      summary: "List the audiences, lists or tables at a destination that a sync could fill",
    })
    .input(destinationReferenceSchema)
    .output(z.object({ remotes: z.array(remoteSchema) }))
    .query(async ({ ctx: { stores }, input }) => ({
      remotes: await listRemotes(stores, await findDestination(stores.db, input.destination)),
    })),
});
