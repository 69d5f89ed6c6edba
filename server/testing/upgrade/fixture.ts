// A workspace and a backup that a release wrote, with what it answered about them.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { Reference } from "../reference-workspace";
import type { Answers } from "./answers";
import type { Extras } from "./extras";

export interface Kept {
  reference: Reference;
  extras: Extras;
  answers: Answers;
}

const pathOf = (format: number): string => join(import.meta.dirname, `format-${format}.tar.br`);

/** Packs `data/` and `backup.tar` of the directory. */
export function packFixture(format: number, directory: string, kept: Kept): string {
  writeFileSync(join(directory, "kept.json"), JSON.stringify(kept));
  const owner = ["--owner=0", "--group=0", "--numeric-owner"];
  const archive = execFileSync("tar", ["-c", ...owner, "data", "backup.tar", "kept.json"], {
    cwd: directory,
    maxBuffer: 2 ** 30,
  });
  // PostgreSQL's three databases are nearly equal, which a wide window makes use of.
  const params = { [constants.BROTLI_PARAM_LGWIN]: 24, [constants.BROTLI_PARAM_QUALITY]: 9 };
  writeFileSync(pathOf(format), brotliCompressSync(archive, { params }));
  return pathOf(format);
}

export function unpackFixture(format: number, directory: string) {
  mkdirSync(directory, { recursive: true });
  const input = brotliDecompressSync(readFileSync(pathOf(format)));
  execFileSync("tar", ["-x"], { cwd: directory, input });
  const kept: Kept = JSON.parse(readFileSync(join(directory, "kept.json"), "utf8"));
  return { ...kept, data: join(directory, "data"), backup: join(directory, "backup.tar") };
}
