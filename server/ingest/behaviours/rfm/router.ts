import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { newRfmSchema, rfmGridSchema, rfmQuerySchema } from "#shared/rfm";
import { createRfm } from "./define";
import { readGrid } from "./grid";

export const rfmRouter = router({
  create: procedureWith("tags:write", "POST /rfm")
    .meta({ summary: "Define the three RFM scores and their tiers, and start working them out" })
    .input(newRfmSchema)
    .output(
      z.object({ jobIds: z.array(z.string()).describe("Of recency, frequency and monetary") }),
    )
    .mutation(({ ctx, input }) => createRfm(ctx.stores, ctx.actor, input)),

  grid: procedureWith("tags:read", "GET /rfm/{key}")
    .meta({ summary: "Count the tiers and the grid of recency by frequency, each with its rule" })
    .input(rfmQuerySchema)
    .output(rfmGridSchema)
    .query(({ ctx, input, signal }) => readGrid(ctx.stores, input, signal)),
});
