import { z } from "zod";
import { noticeSchema } from "./notices";

export const hashSchema = z.enum(["md5", "sha256"]);
export type Hash = z.infer<typeof hashSchema>;

export const packageRequestSchema = z.strictObject({
  audience: z.string().describe("A name or ID"),
  idType: z.string().default("user").describe("`user`, or the key of an identifier type"),
  hash: hashSchema.optional(),
});
export type PackageRequest = z.infer<typeof packageRequestSchema>;

export const linkRequestSchema = z.strictObject({
  id: z.string().describe("The package's ID"),
  name: z.string().trim().max(200).default("").describe("Who the link is for"),
  expiresInHours: z
    .number()
    .positive()
    .max(24 * 3650)
    .default(24 * 7),
});
export type LinkRequest = z.infer<typeof linkRequestSchema>;

export const linkSchema = z
  .object({
    id: z.string(),
    name: z.string(),
    url: z
      .string()
      .nullable()
      .describe("Shown while the link works, to those who could have made it"),
    state: z.enum(["active", "expired", "revoked"]),
    expiresAt: z.iso.datetime(),
    createdAt: z.iso.datetime(),
    pulls: z.int(),
    lastPulledAt: z.iso.datetime().nullable(),
  })
  .meta({ id: "Link" });
export type Link = z.infer<typeof linkSchema>;

/** The figures are null until the state is `ready`. */
export const packageSchema = z
  .object({
    id: z.string(),
    audienceId: z.string(),
    audienceName: z.string(),
    idType: z.string(),
    hash: hashSchema.nullable(),
    state: z.enum(["building", "ready", "failed"]),
    jobId: z.string(),
    error: noticeSchema.nullable(),
    members: z.int().nullable(),
    membersWithId: z.int().nullable(),
    lines: z.int().nullable(),
    bytes: z.int().nullable(),
    sha256: z.string().nullable(),
    fileName: z.string(),
    createdAt: z.iso.datetime(),
    createdBy: z.string(),
    links: z.array(linkSchema),
  })
  .meta({ id: "Package" });
export type Package = z.infer<typeof packageSchema>;

export const packageQuerySchema = z.strictObject({
  audience: z.string().optional().describe("Only this audience's packages, by name or ID"),
  limit: z.int().min(1).max(500).default(50),
  offset: z.int().min(0).default(0),
});
export type PackageQuery = z.infer<typeof packageQuerySchema>;

export const packageListSchema = z.object({ packages: z.array(packageSchema), total: z.int() });
export type PackageList = z.infer<typeof packageListSchema>;
