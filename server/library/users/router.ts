import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  foundUsersSchema,
  membershipQuerySchema,
  membershipSchema,
  userProfileSchema,
  userReferenceSchema,
  userSearchSchema,
} from "#shared/users";
import { explainMembership } from "./explain";
import { readProfile } from "./profile";
import { searchUsers } from "./search";

export const usersRouter = router({
  // By POST, so that identifiers stay out of the logs of proxies.
  search: procedureWith("users:read", "POST /users/search")
    .meta({ summary: "Find users by a user ID or an identifier, raw or hashed" })
    .input(userSearchSchema)
    .output(foundUsersSchema)
    .query(({ ctx, input, signal }) => searchUsers(ctx.stores, ctx.actor, input, signal)),

  get: procedureWith("users:read", "GET /users/{id}")
    .meta({ summary: "Read a user's tags, identifiers and audiences" })
    .input(userReferenceSchema)
    .output(userProfileSchema)
    .query(({ ctx, input, signal }) => readProfile(ctx.stores, ctx.actor, input.id, signal)),

  explain: procedureWith("users:read", "GET /users/{id}/audiences/{audience}")
    .meta({ summary: "Explain, node by node, why a user is or is not in an audience" })
    .input(membershipQuerySchema)
    .output(membershipSchema)
    .query(({ ctx, input, signal }) => explainMembership(ctx.stores, ctx.actor, input, signal)),
});
