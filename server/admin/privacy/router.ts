import { procedureWith, router } from "#kernel/procedure/procedure";
import { startedJobSchema } from "#shared/jobs";
import { pagingSchema } from "#shared/packages";
import {
  erasureListSchema,
  idSourceSchema,
  suppressionCheckSchema,
  suppressionListSchema,
  suppressionQuestionSchema,
  suppressionRequestSchema,
  userExportSchema,
} from "#shared/privacy";
import { userReferenceSchema } from "#shared/users";
import { checkSuppression } from "./check-suppression";
import { startErasure } from "./erasure/job";
import { exportUser } from "./export-user";
import { listErasures, readSuppressionList } from "./read";
import { startSuppression } from "./suppression/job";

export const privacyRouter = router({
  suppressions: procedureWith("privacy:write", "GET /suppressions")
    .meta({ summary: "Count the suppressed users, and list the changes to the suppression list" })
    .input(pagingSchema)
    .output(suppressionListSchema)
    .query(({ ctx, input }) => readSuppressionList(ctx.stores, input)),

  suppress: procedureWith("privacy:write", "POST /suppressions")
    .meta({ summary: "Start putting IDs on the suppression list, or taking them off" })
    .input(suppressionRequestSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startSuppression(ctx.stores, ctx.actor, input)),

  check: procedureWith("privacy:write", "POST /suppressions/check")
    .meta({ summary: "Test one ID against the suppression list" })
    .input(suppressionQuestionSchema)
    .output(suppressionCheckSchema)
    .query(({ ctx, input, signal }) => checkSuppression(ctx.stores, input, signal)),

  erasures: procedureWith("privacy:write", "GET /erasures")
    .meta({ summary: "List erasures, newest first" })
    .input(pagingSchema)
    .output(erasureListSchema)
    .query(({ ctx, input }) => listErasures(ctx.stores, input)),

  erase: procedureWith("privacy:write", "POST /erasures")
    .meta({ summary: "Start erasing users, for good" })
    .input(idSourceSchema)
    .output(startedJobSchema)
    .mutation(({ ctx, input }) => startErasure(ctx.stores, ctx.actor, input)),

  exportUser: procedureWith("privacy:write", "GET /users/{id}/export")
    .meta({ summary: "Export all that is held on one user" })
    .input(userReferenceSchema)
    .output(userExportSchema)
    .query(({ ctx, input, signal }) => exportUser(ctx.stores, ctx.actor, input.id, signal)),
});
