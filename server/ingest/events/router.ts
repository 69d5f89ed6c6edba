import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  discardsSchema,
  eventImportSchema,
  eventImportsSchema,
  eventListSchema,
  eventNamesSchema,
  eventPropertiesSchema,
  eventReferenceSchema,
  lookupsSchema,
  lookupValueQuerySchema,
  propertyMarkingSchema,
  propertyValueQuerySchema,
  propertyValuesSchema,
  userEventQuerySchema,
  userEventsSchema,
} from "#shared/events";
import { startedJobSchema } from "#shared/jobs";
import { listEventImports, removeEventImport } from "./import/history";
import { startEventImport } from "./import/job";
import { listEventNames, listEvents, readProperties, suggestValues } from "./list";
import { listLookups, suggestLookupValues } from "./lookups";
import { markProperty } from "./mark-property";
import { listDiscards } from "./tracking/discards";
import { listUserEvents } from "./user-events";

const LARGEST_BATCH = 2 ** 31 - 1;

export const eventsRouter = router({
  names: procedureWith("tags:read")
    .output(eventNamesSchema)
    .query(async ({ ctx }) => listEventNames(await ctx.stores.catalog.read())),

  catalogue: procedureWith("tags:read", "GET /events")
    .meta({ summary: "List the events with their volumes" })
    .output(eventListSchema)
    .query(({ ctx, signal }) => listEvents(ctx.stores, signal)),

  properties: procedureWith("tags:read", "GET /events/{event}/properties")
    .meta({ summary: "List an event's properties with their volumes" })
    .input(eventReferenceSchema)
    .output(eventPropertiesSchema)
    .query(({ ctx, input, signal }) => readProperties(ctx.stores, input.event, signal)),

  values: procedureWith("tags:read", "GET /events/{event}/properties/{property}")
    .meta({ summary: "Suggest values of a property" })
    .input(propertyValueQuerySchema)
    .output(propertyValuesSchema)
    .query(({ ctx, input, signal }) => suggestValues(ctx.stores, input, signal)),

  markProperty: procedureWith("tags:write", "PATCH /events/{event}/properties/{property}")
    .meta({ summary: "Say whether a property is personal" })
    .input(propertyMarkingSchema)
    .output(propertyMarkingSchema)
    .mutation(async ({ ctx, input }) => {
      await markProperty(ctx.stores, ctx.actor, input);
      return input;
    }),

  lookups: procedureWith("tags:read", "GET /lookups")
    .meta({ summary: "List the lookup tables that have been loaded" })
    .output(lookupsSchema)
    .query(async ({ ctx }) => listLookups(await ctx.stores.catalog.read())),

  lookupValues: procedureWith("tags:read", "GET /lookups/{table}/columns/{column}")
    .meta({ summary: "Suggest values of a lookup table's column" })
    .input(lookupValueQuerySchema)
    .output(z.object({ values: z.array(z.string()).describe("Commonest first") }))
    .query(({ ctx, input, signal }) => suggestLookupValues(ctx.stores, input, signal)),

  ofUser: procedureWith("users:read", "GET /users/{id}/events")
    .meta({ summary: "Read a user's latest events" })
    .input(userEventQuerySchema)
    .output(userEventsSchema)
    .query(({ ctx, input, signal }) => listUserEvents(ctx.stores, input, signal)),

  discards: procedureWith("imports:write", "GET /tracking/discards")
    .meta({ summary: "List what tracking discarded, and why" })
    .input(z.strictObject({ reason: z.string().max(100).optional() }))
    .output(discardsSchema)
    .query(({ ctx, input }) => listDiscards(ctx.stores.warehouse, input.reason)),

  import: procedureWith("imports:write", "POST /imports/events")
    .meta({ summary: "Start importing events from an upload" })
    .input(eventImportSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startEventImport(ctx.stores, ctx.actor, input)),

  imports: procedureWith("imports:write", "GET /imports/events")
    .meta({ summary: "List the latest files that added events" })
    .output(eventImportsSchema)
    .query(({ ctx }) => listEventImports(ctx.stores)),

  removeImport: procedureWith("imports:write", "DELETE /imports/events/{id}")
    .meta({ summary: "Remove the events that a file added" })
    .input(z.strictObject({ id: z.int().min(1).max(LARGEST_BATCH) }))
    .output(z.object({ id: z.int() }))
    .mutation(({ ctx, input }) => removeEventImport(ctx.stores, ctx.actor, input.id)),
});
