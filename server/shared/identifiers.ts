import { z } from "zod";

/** Stands for the user's own ID wherever an identifier type can be named. */
export const USER_ID_TYPE = "user";

export const hashSchema = z.enum(["md5", "sha256"]);
export type Hash = z.infer<typeof hashSchema>;

export const HASH_NAMES = { md5: "MD5", sha256: "SHA-256" } as const satisfies Record<Hash, string>;

/** The key under which a type's identifiers are imported when they come already hashed. */
export function hashedTypeKey(type: string, hash: Hash): string {
  return `${type}:${hash}`;
}
