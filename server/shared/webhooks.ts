import { z } from "zod";

export const webhookEventSchema = z.enum([
  "package.ready",
  "package.failed",
  "refresh.failed",
  "alert.opened",
  "alert.resolved",
]);
export type WebhookEvent = z.infer<typeof webhookEventSchema>;

export const webhookRequestSchema = z.strictObject({
  url: z.url({ protocol: /^https?$/ }).max(2000),
  events: z.array(webhookEventSchema).min(1).default(webhookEventSchema.options),
});
export type WebhookRequest = z.infer<typeof webhookRequestSchema>;

export const webhookSchema = z
  .object({
    id: z.string(),
    url: z.string(),
    events: z.array(z.string()),
    secret: z
      .string()
      .nullable()
      .describe("What calls are signed with; null if `CORRAL_SECRET` has changed"),
    createdAt: z.iso.datetime(),
    calls: z
      .array(
        z.object({
          id: z.string(),
          type: z.string(),
          state: z.enum(["pending", "accepted", "abandoned"]),
          attempts: z.int(),
          outcome: z
            .string()
            .nullable()
            .describe("The last attempt's HTTP status, or why there was none"),
          dueAt: z.iso.datetime().nullable(),
          createdAt: z.iso.datetime(),
        }),
      )
      .describe("The latest 20"),
  })
  .meta({ id: "Webhook" });
export type Webhook = z.infer<typeof webhookSchema>;
