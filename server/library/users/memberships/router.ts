import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  membershipAnswerSchema,
  membershipBatchSchema,
  membershipCheckSchema,
  membershipResultsSchema,
  membershipsQuerySchema,
  membershipsSchema,
} from "#shared/memberships";
import { lookUpMemberships } from "./look-up";

export const membershipsRouter = router({
  list: procedureWith("memberships:read", "GET /memberships")
    .meta({ summary: "List the audiences that a user is in" })
    .input(membershipsQuerySchema)
    .output(membershipsSchema)
    .query(async ({ ctx, input: { id, type } }) => {
      const { results, undecided } = await lookUpMemberships(ctx.stores, { ids: [id], type });
      return { id, users: 0, suppressed: false, audiences: [], ...results[0], undecided };
    }),

  check: procedureWith("memberships:read", "GET /memberships/{audience}")
    .meta({ summary: "Ask whether a user is in an audience" })
    .input(membershipCheckSchema)
    .output(membershipAnswerSchema)
    .query(async ({ ctx, input: { id, type, audience } }) => {
      const [result] = (
        await lookUpMemberships(ctx.stores, { ids: [id], type, audiences: [audience] })
      ).results;
      const { users = 0, suppressed = false, audiences = [] } = result ?? {};
      return { member: audiences.length === 1, users, suppressed };
    }),

  batch: procedureWith("memberships:read", "POST /memberships")
    .meta({ summary: "List the audiences of many users" })
    .input(membershipBatchSchema)
    .output(membershipResultsSchema)
    .query(({ ctx, input }) => lookUpMemberships(ctx.stores, input)),
});
