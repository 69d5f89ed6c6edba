import { z } from "zod";
import { procedureWith, router } from "#kernel/procedure/procedure";
import { apiKeySchema, createdKeySchema, keyDraftSchema } from "#shared/keys";
import { createKey, listKeys, revokeKey } from "./keys";

export const keysRouter = router({
  list: procedureWith("keys:write", "GET /keys")
    .meta({ summary: "List API keys" })
    .output(z.object({ keys: z.array(apiKeySchema) }))
    .query(async ({ ctx }) => ({ keys: await listKeys(ctx.stores.db) })),

  create: procedureWith("keys:write", "POST /keys")
    .meta({ summary: "Create an API key" })
    .input(keyDraftSchema)
    .output(createdKeySchema)
    .mutation(({ ctx, input }) => createKey(ctx.stores.db, ctx.actor, input)),

  revoke: procedureWith("keys:write", "DELETE /keys/{id}")
    .meta({ summary: "Revoke an API key" })
    .input(z.strictObject({ id: z.string() }))
    .output(apiKeySchema)
    .mutation(async ({ ctx, input }) => {
      const revoked = await revokeKey(ctx.stores.db, ctx.actor, input.id);
      ctx.forgetCredentials?.();
      return revoked;
    }),
});
