import { z } from "zod";

export const workspaceSchema = z
  .object({
    everyone: z.int(),
    tags: z.int(),
    audiences: z.int(),
    synthetic: z.boolean().describe("Whether the synthetic sample data was loaded"),
    paused: z.boolean().describe("Since a restore: no schedule runs, and no webhook is called"),
    publishedAt: z.iso.datetime().nullable(),
    timeZone: z.string(),
    defaultCountry: z.string().nullable(),
    defaultEncoding: z.string(),
    retentionDays: z.int().describe("How long package files and unnamed snapshots are kept"),
  })
  .meta({ id: "Workspace" });
export type Workspace = z.infer<typeof workspaceSchema>;

export const workspaceEditSchema = z.strictObject({
  timeZone: z.string().max(64).optional(),
  defaultCountry: z.string().length(2).nullable().optional(),
  defaultEncoding: z.string().max(40).optional(),
  retentionDays: z.int().min(1).max(3650).optional(),
});
export type WorkspaceEdit = z.infer<typeof workspaceEditSchema>;
