import { z } from "zod";
import { ruleInputSchema } from "#engine/rules/parse";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  eventOutcomeSchema,
  liftQuerySchema,
  liftSchema,
  ruleOutcomeSchema,
  tagOutcomeSchema,
} from "#shared/lift";
import { measureLift } from "./lift";

const outcome = z.discriminatedUnion("type", [
  ruleOutcomeSchema.extend({ rule: ruleInputSchema }),
  tagOutcomeSchema,
  eventOutcomeSchema,
]);

export const liftRouter = router({
  measure: procedureWith("reports:read", "POST /lift")
    .meta({ summary: "Compare a delivery's arms, or two audiences, on an outcome" })
    .input(liftQuerySchema.extend({ outcome }))
    .output(liftSchema)
    .query(({ ctx, input, signal }) => measureLift(ctx.stores, input, signal)),
});
