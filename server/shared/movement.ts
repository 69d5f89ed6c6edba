// Who went from which value of a tag to which.
import { z } from "zod";
import { liftSchema } from "./lift";
import { noticeSchema } from "./notices";
import { asOfSchema, ruleContentSchema } from "./rule";

export const movementQuerySchema = z.strictObject({
  tag: z.string().min(1).max(200),
  from: asOfSchema.describe("The values at the end of this day"),
  to: asOfSchema.optional().describe("And at the end of this one. Left out, the present values."),
  audience: z.string().min(1).max(200).optional().describe("Only its members of today"),
});
export type MovementQuery = z.infer<typeof movementQuerySchema>;

const movementValueSchema = liftSchema.shape.breakdown.element
  .pick({ value: true, label: true, range: true })
  .extend({
    isOther: z.boolean().describe("With a null `value`: the rarer values together, and not none"),
  });
export type MovementValue = z.infer<typeof movementValueSchema>;

export const movementSchema = z.object({
  from: z.iso.date(),
  to: z.iso.date(),
  values: z.array(movementValueSchema),
  flows: z.array(
    z.object({
      from: z.int().describe("A position in `values`"),
      to: z.int(),
      users: z.int(),
      rule: ruleContentSchema.describe("It has just those users, and can be saved as an audience"),
    }),
  ),
  warnings: z.array(noticeSchema),
});
export type Movement = z.infer<typeof movementSchema>;
