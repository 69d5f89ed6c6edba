import { z } from "zod";
import { audienceNameSchema } from "./audiences";
import { boundsSchema, holdSchema } from "./delivery-bounds";
import { expectedUpdatedAtSchema } from "./edits";
import {
  formatRequestSchema,
  formatSchema,
  linkSchema,
  packageSchema,
  shapingSchema,
} from "./packages";
import { scheduleSchema, snapshotSchema, timingSchema } from "./snapshots";

export const MOST_ARMS = 10;
export const MOST_OUTPUTS = 50;

const armRequestSchema = z.strictObject({
  name: audienceNameSchema.max(60),
  percent: z
    .number()
    .min(0)
    .max(100)
    .multipleOf(0.01)
    .describe("Of newcomers. All arms add up to 100."),
  holdout: z.boolean().default(false).describe("Its users go in no package"),
});
export type ArmRequest = z.infer<typeof armRequestSchema>;

export const outputRequestSchema = formatRequestSchema.extend({
  arms: z
    .array(z.string())
    .max(MOST_ARMS)
    .optional()
    .describe("By name; all but the holdouts by default"),
});
export type OutputRequest = z.infer<typeof outputRequestSchema>;

const deliveryNameSchema = audienceNameSchema.max(120);

export const deliveryRequestSchema = shapingSchema.extend({
  name: deliveryNameSchema,
  audience: z.string().describe("A name or ID"),
  arms: z.array(armRequestSchema).max(MOST_ARMS).default([]).describe("None for no split"),
  outputs: z.array(outputRequestSchema).max(MOST_OUTPUTS).default([]),
  schedule: timingSchema.optional(),
  bounds: boundsSchema.partial().optional().describe("By default, halving and doubling"),
});
export type DeliveryRequest = z.infer<typeof deliveryRequestSchema>;

export const deliveryEditSchema = shapingSchema.omit({ seed: true }).extend({
  id: z.string(),
  name: deliveryNameSchema.optional(),
  arms: z
    .array(armRequestSchema.omit({ holdout: true }))
    .max(MOST_ARMS)
    .optional()
    .describe("Every arm, in order. Nobody who has been assigned moves."),
  schedule: timingSchema.optional(),
  bounds: boundsSchema.partial().optional(),
  expectedUpdatedAt: expectedUpdatedAtSchema,
});
export type DeliveryEdit = z.infer<typeof deliveryEditSchema>;

const deliverySummarySchema = z.object({
  id: z.string(),
  name: z.string(),
  audienceId: z.string(),
  audienceName: z.string(),
  seed: z.string(),
  limit: z.int().nullable(),
  excludeDays: z.int().nullable(),
  schedule: scheduleSchema,
  bounds: boundsSchema,
  hold: holdSchema.nullable().describe("Set while a run is held for its size"),
  snapshot: snapshotSchema.nullable().describe("Of the latest run that succeeded"),
  createdAt: z.iso.datetime(),
  updatedAt: z.iso.datetime().describe("When its settings were last edited"),
  createdBy: z.string(),
});

const armSchema = z.object({
  name: z.string(),
  percent: z.number(),
  holdout: z.boolean(),
  audienceId: z.string().describe("The audience of everyone ever assigned to it"),
});

const outputSchema = z.object({ id: z.string(), ...formatSchema.shape, arms: z.array(z.string()) });

export const deliveryListSchema = z.object({
  deliveries: z.array(
    deliverySummarySchema.extend({ arms: z.array(armSchema), outputs: z.array(outputSchema) }),
  ),
  total: z.int(),
});
export type DeliveryList = z.infer<typeof deliveryListSchema>;

export const deliverySchema = deliverySummarySchema
  .extend({
    arms: z.array(
      armSchema.extend({
        assigned: z.int().describe("Everyone ever assigned"),
        members: z.int().describe("Those of them in the latest snapshot"),
      }),
    ),
    outputs: z.array(
      outputSchema.extend({
        latest: packageSchema
          .nullable()
          .describe("The newest package that was built or, before that, the first"),
        links: z.array(linkSchema),
      }),
    ),
  })
  .meta({ id: "Delivery" });
export type Delivery = z.infer<typeof deliverySchema>;
