/**
 * `npm run db:generate -- NAME` regenerates the client and starts a migration that brings the
 * database to the schema. Without a name it rewrites the newest one, unless that is released.
 */
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { generatePrismaClient } from "../../launcher/prisma-client.mjs";
import { MIGRATIONS_DIRECTORY, readMigrations } from "./migrate";
import { chooseMigration, withConversions } from "./next-migration";
import { diffAgainstSchema } from "./schema-diff";

const migrations = await readMigrations();
const { name, earlier } = chooseMigration(migrations, process.argv[2]);
generatePrismaClient();
const replaced = migrations.find((migration) => migration.name === name);
const sql = withConversions(await diffAgainstSchema(earlier), replaced?.sql);

await mkdir(join(MIGRATIONS_DIRECTORY, name), { recursive: true });
await writeFile(join(MIGRATIONS_DIRECTORY, name, "migration.sql"), sql);
console.log(`Wrote prisma/migrations/${name}/migration.sql`);
