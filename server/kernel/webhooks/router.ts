import { z } from "zod";
import { webhookRequestSchema, webhookSchema } from "#shared/webhooks";
import { procedureWith, router } from "../procedure/procedure";
import { createWebhook, deleteWebhook, listWebhooks, testWebhook } from "./manage";

const byIdSchema = z.strictObject({ id: z.string() });

export const webhooksRouter = router({
  list: procedureWith("webhooks:write", "GET /webhooks")
    .meta({ summary: "List webhooks, with their latest calls" })
    .output(z.object({ webhooks: z.array(webhookSchema) }))
    .query(async ({ ctx }) => ({ webhooks: await listWebhooks(ctx.stores) })),

  create: procedureWith("webhooks:write", "POST /webhooks")
    .meta({ summary: "Add an address that is told of packages and failures" })
    .input(webhookRequestSchema)
    .output(webhookSchema)
    .mutation(({ ctx, input }) => createWebhook(ctx.stores, ctx.actor, input)),

  test: procedureWith("webhooks:write", "POST /webhooks/{id}/test")
    .meta({ summary: "Send a test call, and wait for its outcome" })
    .input(byIdSchema)
    .output(webhookSchema)
    .mutation(({ ctx, input }) => testWebhook(ctx.stores, input.id)),

  delete: procedureWith("webhooks:write", "DELETE /webhooks/{id}")
    .meta({ summary: "Delete a webhook" })
    .input(byIdSchema)
    .output(z.object({ id: z.string() }))
    .mutation(({ ctx, input }) => deleteWebhook(ctx.stores, ctx.actor, input.id)),
});
