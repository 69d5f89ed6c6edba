import { hash, randomUUID } from "node:crypto";
import { cpSync, existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { packageRoot } from "#platform/config/package-root";
import { openPglite } from "#platform/db/embedded";
import { migrate, readMigrations } from "#platform/db/migrate";

/** Under node_modules, so that a new version of PGlite gets new ones. */
const TEMPLATES = join(packageRoot, "node_modules/.cache/corral");

/** Gives a data directory a database with empty tables. Copying one is seconds quicker than making one. */
export async function copyEmptyDatabase(dataDirectory: string): Promise<void> {
  const migrations = await readMigrations();
  const template = join(TEMPLATES, `postgres-${hash("sha1", JSON.stringify(migrations))}`);
  if (!existsSync(template)) {
    const draft = `${template}-${randomUUID()}`;
    await mkdir(TEMPLATES, { recursive: true });
    const pglite = await openPglite(draft);
    await migrate(pglite, migrations);
    await pglite.close();
    // Another worker may have got there first.
    await rename(draft, template).catch(() => rm(draft, { recursive: true }));
  }
  cpSync(template, join(dataDirectory, "postgres"), { recursive: true });
}
