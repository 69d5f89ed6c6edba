import { resolve } from "node:path";

/** The name of a file that lies in the data directory while a restore is filling it. */
export const RESTORE_MARKER = "restoring";

export function resolveDataDirectory(
  chosen?: string,
  env: Readonly<Record<string, string | undefined>> = process.env,
): string {
  return resolve(chosen || env.CORRAL_DATA || "data");
}
