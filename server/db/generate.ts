/**
 * `npm run db:generate` regenerates the client and rewrites the newest migration to match the
 * schema. Once that migration is released, `npm run db:generate -- NAME` starts the next one.
 */
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { generatePrismaClient } from "../launcher/prisma-client.mjs";
import { MIGRATIONS_DIRECTORY, readMigrations } from "./migrate";
import { diffAgainstSchema } from "./schema-diff";

generatePrismaClient();

const migrations = await readMigrations();
const nextName = process.argv[2];
const rewritten = nextName ? undefined : migrations.pop();
const name =
  rewritten?.name ?? `${String(migrations.length + 1).padStart(4, "0")}_${nextName ?? "initial"}`;
const sql = await diffAgainstSchema(migrations);

await mkdir(join(MIGRATIONS_DIRECTORY, name), { recursive: true });
await writeFile(join(MIGRATIONS_DIRECTORY, name, "migration.sql"), sql);
console.log(`Wrote prisma/migrations/${name}/migration.sql`);
