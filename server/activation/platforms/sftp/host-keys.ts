// Reads the pinned host keys, in the forms in which people paste them.

import { createHash } from "node:crypto";
import type { ServerHostKeyAlgorithm } from "ssh2";

/** By type of key, in the order of preference: the algorithms under which a server shows it. */
export const ALGORITHMS = {
  "ssh-ed25519": ["ssh-ed25519"],
  "ecdsa-sha2-nistp256": ["ecdsa-sha2-nistp256"],
  "ecdsa-sha2-nistp384": ["ecdsa-sha2-nistp384"],
  "ecdsa-sha2-nistp521": ["ecdsa-sha2-nistp521"],
  "ssh-rsa": ["rsa-sha2-512", "rsa-sha2-256", "ssh-rsa"],
} as const satisfies Record<string, readonly ServerHostKeyAlgorithm[]>;

export type KeyType = keyof typeof ALGORITHMS;
export const KEY_TYPES = Object.keys(ALGORITHMS) as KeyType[];

export interface HostKey {
  readonly fingerprint: string;
  /** A fingerprint alone does not tell. */
  readonly type: KeyType | undefined;
}

const PUBLIC_KEY = /(?:^|\s)(?:ssh|ecdsa)-[\w-]+\s+(AAAA[A-Za-z0-9+/]{40,}={0,2})(?:\s|$)/;
const FINGERPRINT = /SHA256:[A-Za-z0-9+/]{43}(?![A-Za-z0-9+/])/;

/** A key starts with the length of its type's name, and then that name. */
export function describeKey(key: Buffer): HostKey {
  const digest = createHash("sha256").update(key).digest("base64").replace(/=+$/, "");
  const name = key.toString("latin1", 4, 4 + (key[3] ?? 0));
  return { fingerprint: `SHA256:${digest}`, type: KEY_TYPES.find((type) => type === name) };
}

/** `ssh-keygen -l` puts the bits first and the kind last. */
function typeInListing(line: string): KeyType | undefined {
  const [, bits, kind = ""] = /^(\d+) .*\((\w+)\)$/.exec(line) ?? [];
  const name = kind === "ECDSA" ? `ecdsa-sha2-nistp${bits}` : `ssh-${kind.toLowerCase()}`;
  return KEY_TYPES.find((type) => type === name);
}

function readLine(line: string): HostKey | undefined {
  // In known_hosts, @revoked and @cert-authority mark keys that are not the server's own.
  if (line.startsWith("@")) return undefined;
  const key = PUBLIC_KEY.exec(line)?.[1];
  if (key) return describeKey(Buffer.from(key, "base64"));
  const fingerprint = FINGERPRINT.exec(line)?.[0];
  return fingerprint ? { fingerprint, type: typeInListing(line) } : undefined;
}

/** Empty unless every line is a key, a fingerprint or a comment. */
export function readHostKeys(text: string): HostKey[] {
  const keys = text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"))
    .map(readLine);
  return keys.every((key) => key !== undefined) ? keys : [];
}
