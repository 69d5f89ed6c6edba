import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { audienceNameSchema } from "#shared/audiences";
import {
  deliveryEditSchema,
  deliveryListSchema,
  deliveryRequestSchema,
  deliverySchema,
  outputRequestSchema,
} from "#shared/deliveries";
import { startedJobSchema } from "#shared/jobs";
import { pagingSchema } from "#shared/packages";
import { createDelivery } from "./create";
import { deleteDelivery, editDelivery } from "./edit";
import { addOutput, removeOutput } from "./outputs";
import { listDeliveries, readDelivery } from "./read";
import { releaseHeldRun, startDeliveryRun } from "./runs";

const id = z.string().describe("The delivery's ID or name");
const idSchema = z.object({ id: z.string() });

export const deliveriesRouter = router({
  list: procedureWith("packages:read", "GET /deliveries")
    .meta({ summary: "List deliveries, newest first" })
    .input(pagingSchema.extend({ audience: z.string().optional().describe("A name or ID") }))
    .output(deliveryListSchema)
    .query(({ ctx, input }) => listDeliveries(ctx.stores, input)),

  get: procedureWith("packages:read", "GET /deliveries/{id}")
    .meta({ summary: "Read a delivery, with its arms' sizes and its latest packages" })
    .input(z.strictObject({ id }))
    .output(deliverySchema)
    .query(({ ctx, input }) => readDelivery(ctx.stores, ctx.actor, input.id)),

  create: procedureWith("packages:write", "POST /deliveries")
    .meta({ summary: "Create a delivery, and start its first run" })
    .input(deliveryRequestSchema)
    .output(idSchema.extend(startedJobSchema.shape))
    .mutation(({ ctx, input }) => createDelivery(ctx.stores, ctx.actor, input)),

  update: procedureWith("packages:write", "PATCH /deliveries/{id}")
    .meta({ summary: "Change a delivery's name, shaping, shares, bounds or schedule" })
    .input(deliveryEditSchema)
    .output(deliverySchema)
    .mutation(({ ctx, input }) => editDelivery(ctx.stores, ctx.actor, input)),

  delete: procedureWith("packages:write", "DELETE /deliveries/{id}")
    .meta({ summary: "Delete a delivery with its packages and links. Its arms stay as audiences." })
    .input(z.strictObject({ id }))
    .output(idSchema)
    .mutation(({ ctx, input }) => deleteDelivery(ctx.stores, ctx.actor, input.id)),

  run: procedureWith("packages:write", "POST /deliveries/{id}/runs")
    .meta({ summary: "Start a run of a delivery" })
    .input(
      z.strictObject({
        id,
        name: audienceNameSchema.optional().describe("For the run's snapshot"),
      }),
    )
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startDeliveryRun(ctx.stores, ctx.actor, input)),

  release: procedureWith("packages:write", "POST /deliveries/{id}/release")
    .meta({ summary: "Accept the size of a held run, and start the run again" })
    .input(
      z.strictObject({
        id,
        members: z.int().optional().describe("Answer 409 unless this is the held run's size"),
      }),
    )
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => releaseHeldRun(ctx.stores, ctx.actor, input)),

  addOutput: procedureWith("packages:write", "POST /deliveries/{id}/outputs")
    .meta({ summary: "Add a format that every run makes a package of" })
    .input(outputRequestSchema.extend({ id }))
    .output(idSchema.extend({ jobId: z.string().nullable() }))
    .mutation(({ ctx, input }) => addOutput(ctx.stores, ctx.actor, input)),

  removeOutput: procedureWith("packages:write", "DELETE /outputs/{id}")
    .meta({ summary: "Remove an output with its packages and links" })
    .input(z.strictObject({ id: z.string() }))
    .output(idSchema)
    .mutation(({ ctx, input }) => removeOutput(ctx.stores, ctx.actor, input.id)),
});
