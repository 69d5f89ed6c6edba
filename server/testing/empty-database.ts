import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { openPglite } from "../db/embedded";
import { packageRoot } from "../package-root";

/** Under node_modules, so that a new version of PGlite gets a new one. */
const TEMPLATE = join(packageRoot, "node_modules/.cache/corral/postgres");

/** Gives a data directory a database with no tables. Copying one is seconds quicker than making one. */
export async function copyEmptyDatabase(dataDirectory: string): Promise<void> {
  if (!existsSync(TEMPLATE)) {
    const draft = `${TEMPLATE}-${randomUUID()}`;
    await mkdir(dirname(draft), { recursive: true });
    await (await openPglite(draft)).close();
    // Another worker may have got there first.
    await rename(draft, TEMPLATE).catch(() => rm(draft, { recursive: true }));
  }
  await cp(TEMPLATE, join(dataDirectory, "postgres"), { recursive: true });
}
