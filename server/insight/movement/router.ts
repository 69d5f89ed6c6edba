import { procedureWith, router } from "#kernel/procedure/procedure";
import { movementQuerySchema, movementSchema } from "#shared/movement";
import { measureMovement } from "./movement";

export const movementRouter = router({
  measure: procedureWith("reports:read", "POST /movement")
    .meta({ summary: "Count who went from which value of a tag to which, between two days" })
    .input(movementQuerySchema)
    .output(movementSchema)
    .query(({ ctx, input, signal }) => measureMovement(ctx.stores, input, signal)),
});
