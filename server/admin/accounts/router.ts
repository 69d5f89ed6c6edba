import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import {
  accountEditSchema,
  accountSchema,
  invitationDraftSchema,
  invitationSchema,
  issuedLinkSchema,
  passwordChangeSchema,
} from "#shared/accounts";
import { editAccount, listAccounts, readAccount } from "./accounts";
import { invite, issueReset, listInvitations, revokeInvitation } from "./links";
import { changePassword } from "./passwords";

const byIdSchema = z.strictObject({ id: z.string() });

export const accountsRouter = router({
  own: procedureWith("workspace:read").query(({ ctx }) => readAccount(ctx.stores.db, ctx.actor.id)),

  changePassword: procedureWith("workspace:read")
    .input(passwordChangeSchema)
    .mutation(async ({ ctx, input }) => {
      await changePassword(ctx.stores.db, ctx.actor, input);
      ctx.forgetCredentials?.();
    }),

  list: procedureWith("accounts:write", "GET /accounts")
    .meta({ summary: "List accounts" })
    .output(z.object({ accounts: z.array(accountSchema) }))
    .query(async ({ ctx }) => ({ accounts: await listAccounts(ctx.stores.db) })),

  update: procedureWith("accounts:write", "PATCH /accounts/{id}")
    .meta({ summary: "Rename an account, change its role, or deactivate it" })
    .input(accountEditSchema)
    .output(accountSchema)
    .mutation(async ({ ctx, input }) => {
      const account = await editAccount(ctx.stores.db, ctx.actor, input);
      ctx.forgetCredentials?.();
      return account;
    }),

  reset: procedureWith("accounts:write", "POST /accounts/{id}/reset")
    .meta({ summary: "Make a one-time link that sets a new password" })
    .input(byIdSchema)
    .output(issuedLinkSchema)
    .mutation(({ ctx, input }) => issueReset(ctx.stores, ctx.actor, input.id)),

  invitations: procedureWith("accounts:write", "GET /invitations")
    .meta({ summary: "List invitations that have not been used" })
    .output(z.object({ invitations: z.array(invitationSchema) }))
    .query(async ({ ctx }) => ({ invitations: await listInvitations(ctx.stores.db) })),

  invite: procedureWith("accounts:write", "POST /invitations")
    .meta({ summary: "Make a one-time link that creates an account" })
    .input(invitationDraftSchema)
    .output(issuedLinkSchema)
    .mutation(({ ctx, input }) => invite(ctx.stores, ctx.actor, input)),

  revokeInvitation: procedureWith("accounts:write", "DELETE /invitations/{id}")
    .meta({ summary: "Revoke an invitation" })
    .input(byIdSchema)
    .output(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => revokeInvitation(ctx.stores.db, ctx.actor, input.id)),
});
