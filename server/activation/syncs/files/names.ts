// The names under which a sync's files are uploaded.

import { CorralError } from "#shared/errors";

const FIELD = /\{(date|time|run)\}/g;
/** No name starts with a dot, which marks a file that is still being written. */
const PATH = /^[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.=-]*(\/[\p{L}\p{N}_][\p{L}\p{N}\p{M}_.=-]*)*$/u;
/** Such a name would be taken for a part of another file, and be replaced or removed with that. */
const LIKE_A_PART = /-(part\d+)$/;
const PART = /(-part\d+)?\.\w+$/;

export function defaultPattern(name: string, sendsChanges: boolean): string {
  const words = name.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? ["audience"];
  const stem = [...words.join("-").toLowerCase()].slice(0, 60).join("");
  return `${stem.replace(LIKE_A_PART, "_$1")}${sendsChanges ? "-{run}" : ""}`;
}

/** Returns the pattern without the extension, which Corral adds after a part's number. */
export function checkPattern(pattern: string, extension: string, sendsChanges: boolean): string {
  const stem = pattern.endsWith(`.${extension}`)
    ? pattern.slice(0, -extension.length - 1)
    : pattern;
  const sample = stem.replace(FIELD, "0");
  if (!PATH.test(sample)) throw new CorralError("sync.badPattern", { pattern });
  if (LIKE_A_PART.test(sample)) throw new CorralError("sync.patternLikePart", { pattern });
  if (sendsChanges && !stem.includes("{run}")) throw new CorralError("sync.patternNeedsRun");
  return stem;
}

/** `run` rises from one to the next, and is padded so that names sort in that order. The time is in UTC. */
export function fillPattern(pattern: string, at: Date, run: number): string {
  const moment = at.toISOString();
  const values: Record<string, string> = {
    date: moment.slice(0, 10),
    time: moment.slice(11, 19).replaceAll(":", ""),
    run: String(run).padStart(10, "0"),
  };
  return pattern.replace(FIELD, (_, field: string) => values[field] ?? "");
}

/** A stored file's part number and extension, after another stem. */
export function renamed(fileName: string, stem: string): string {
  return `${stem}${PART.exec(fileName)?.[0] ?? ""}`;
}

export function stemOfName(fileName: string): string {
  return fileName.replace(PART, "");
}
