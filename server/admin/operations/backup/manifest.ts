import { z } from "zod";
import { CorralError } from "#shared/errors";

export const MANIFEST = "manifest.json";

/** The layout of the archive itself. The stores inside have formats of their own. */
export const ARCHIVE_FORMAT = 1;

const engineTableSchema = z.object({
  name: z.string().regex(/^\w+$/),
  /** What follows the name in its CREATE TABLE. */
  definition: z.string(),
  rows: z.int(),
});
export type EngineTable = z.infer<typeof engineTableSchema>;

const manifestSchema = z.object({
  format: z.int(),
  takenAt: z.iso.datetime(),
  users: z.int(),
  /** Where the instance that took it kept the ledger. */
  ledgerPaths: z.array(z.string()).default([]),
  workspaceFormat: z.int(),
  engineFormat: z.int(),
  migrations: z.array(z.object({ name: z.string(), checksum: z.string() })),
  metadata: z.array(z.object({ name: z.string(), rows: z.int() })),
  sequences: z.array(z.object({ name: z.string(), value: z.string() })),
  shards: z.array(z.array(engineTableSchema)),
  files: z.array(z.object({ key: z.string(), bytes: z.int() })),
});
export type Manifest = z.infer<typeof manifestSchema>;

export function parseManifest(text: string): Manifest {
  const manifest = JSON.parse(text);
  if (manifest.format > ARCHIVE_FORMAT) throw new CorralError("restore.newer");
  return manifestSchema.parse(manifest);
}

/** The names of the archive's streams. */
export const streamNames = {
  secret: "secret",
  metadata: (table: string): string => `metadata/${table}`,
  engine: (position: number, table: string): string => `engine/${position + 1}/${table}`,
  file: (key: string): string => `files/${key}`,
};
