import { resolve } from "node:path";

export function resolveDataDirectory(
  chosen?: string,
  env: Readonly<Record<string, string | undefined>> = process.env,
): string {
  return resolve(chosen || env.CORRAL_DATA || "data");
}
