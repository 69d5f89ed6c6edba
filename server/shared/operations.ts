import { z } from "zod";

/** Carries the nonce of the content security policy from the server to the root layout. */
export const NONCE_HEADER = "x-corral-nonce";

/** How long the server keeps a backup for downloading. */
export const BACKUP_KEPT_HOURS = 24;

export const backupSchema = z
  .object({
    id: z.string().describe("That of the job that made it"),
    bytes: z.int(),
    sha256: z.string(),
    users: z.int(),
    takenAt: z.iso.datetime().describe("The moment whose state it holds"),
    expiresAt: z.iso.datetime().describe("When the server removes its copy"),
  })
  .meta({ id: "Backup" });
export type Backup = z.infer<typeof backupSchema>;

export const storagePartSchema = z.enum([
  "users",
  "indexes",
  "dictionary",
  "events",
  "deliveries",
  "privacy",
  "scratch",
  "other",
  "metadata",
  "uploads",
  "packages",
  "backups",
]);
export type StoragePart = z.infer<typeof storagePartSchema>;

const diskSchema = z.object({
  shard: z.int().nullable().describe("From 1; null for the disk of the data directory"),
  freeBytes: z.int(),
  totalBytes: z.int(),
});

export const storageSchema = z.object({
  parts: z.array(z.object({ part: storagePartSchema, bytes: z.int() })),
  disks: z.array(diskSchema),
  reserveBytes: z.int().describe("Left free on the disk of the data directory"),
});
export type Storage = z.infer<typeof storageSchema>;
