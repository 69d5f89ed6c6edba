// Each store records its own format, but opening a store writes to it. So the formats are also kept in a file,
// which is checked before any store is opened.
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CorralError } from "#shared/errors";
import { readMigrations } from "../db/migrate";
import { MIGRATIONS } from "./migrations";

/** The format of stored data that this release writes. */
export const WORKSPACE_FORMAT = 2;

const FILE = "formats.json";

async function knownFormats(): Promise<Record<string, number>> {
  const metadata = (await readMigrations()).length;
  return { workspace: WORKSPACE_FORMAT, engine: MIGRATIONS.length, metadata };
}

export async function refuseNewerFormats(dataDirectory: string): Promise<void> {
  const text = await readFile(join(dataDirectory, FILE), "utf8").catch(
    (error: NodeJS.ErrnoException) => (error.code === "ENOENT" ? "{}" : Promise.reject(error)),
  );
  const formats = await knownFormats();
  for (const [store, found] of Object.entries<number>(JSON.parse(text))) {
    const known = formats[store] ?? 0;
    if (found > known) throw new CorralError("workspace.newerFormat", { found, known });
  }
}

/** Call it once the stores are migrated. It writes only a change, so a full disk stops no start. */
export async function recordFormats(dataDirectory: string): Promise<void> {
  const path = join(dataDirectory, FILE);
  const text = `${JSON.stringify(await knownFormats())}\n`;
  if (text === (await readFile(path, "utf8").catch(() => undefined))) return;
  const draft = `${path}.${process.pid}`;
  await writeFile(draft, text, { flush: true });
  await rename(draft, path);
}
