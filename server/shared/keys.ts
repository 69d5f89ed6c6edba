import { z } from "zod";
import { scopeSchema } from "./scopes";

export const apiKeySchema = z
  .object({
    id: z.string(),
    name: z.string(),
    prefix: z.string().describe("The key's first characters, to recognise it by"),
    scopes: z.array(scopeSchema),
    createdBy: z.string(),
    createdAt: z.iso.datetime(),
    lastUsedAt: z.iso.datetime().nullable().describe("To the nearest minute"),
    revokedAt: z.iso.datetime().nullable(),
  })
  .meta({ id: "ApiKey" });
export type ApiKey = z.infer<typeof apiKeySchema>;

export const keyDraftSchema = z.strictObject({
  name: z.string().trim().min(1).max(100),
  scopes: z.array(scopeSchema).min(1).describe("Only scopes that the caller has"),
});
export type KeyDraft = z.infer<typeof keyDraftSchema>;

export const createdKeySchema = apiKeySchema.extend({
  key: z.string().describe("Shown this once; only its hash is stored"),
});
export type CreatedKey = z.infer<typeof createdKeySchema>;
