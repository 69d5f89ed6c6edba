// The original may go on taking erasures and opt-outs between a restore and the moment that it is resumed.
import { existsSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { Stores } from "#kernel/stores";
import type { Settings } from "#platform/config/settings";
import { CorralError } from "#shared/errors";
import { surveyIfOwn } from "./format";

/** A file, not a row, since the paths that it lists are this machine's. */
function noteOf({ dataDirectory }: Settings): string {
  return join(dataDirectory, "resume.json");
}

export function rememberOriginal(settings: Settings, paths: readonly string[]): Promise<void> {
  return writeFile(noteOf(settings), JSON.stringify(paths), { mode: 0o600, flush: true });
}

export function forgetOriginal(settings: Settings): Promise<void> {
  return rm(noteOf(settings), { force: true });
}

export async function refuseIfOriginalIsAhead({ db, settings }: Stores): Promise<void> {
  const note = noteOf(settings);
  if (!existsSync(note)) return;
  const paths = z.array(z.string()).parse(JSON.parse(await readFile(note, "utf8")));
  const { identity } = await db.workspace.findFirstOrThrow();
  for (const place of paths.filter((path) => existsSync(path))) {
    const keys = (await surveyIfOwn(place, identity))?.keys ?? new Set();
    for (const { key } of await db.ledgerEntry.findMany({ select: { key: true } }))
      keys.delete(key);
    if (keys.size > 0) throw new CorralError("restore.overtaken", { place, count: keys.size });
  }
}
