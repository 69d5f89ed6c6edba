import { z } from "zod";
import { tagDefinitionSchema } from "./tags";

/** The definitions that a delivery runs by while a change to them waits for approval. */
export const approvedSchema = z.object({
  /** The version of its audience, and of each that this is built on, by ID. */
  audiences: z.record(z.string(), z.int()),
  /** The derived tags behind them, by ID. */
  tags: z.record(z.string(), tagDefinitionSchema),
  /** The lineage nodes that their rules name. None can be deleted, or another could take its name. */
  uses: z.array(z.string()),
  shaping: z.object({ limit: z.int().nullable(), excludeDays: z.int().nullable() }),
  at: z.iso.datetime(),
  by: z.string(),
});
export type Approved = z.infer<typeof approvedSchema>;
