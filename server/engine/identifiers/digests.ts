import { raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Hash } from "#shared/identifiers";

export const DIGEST_BYTES = { md5: 16, sha256: 32 } as const satisfies Record<Hash, number>;
const FUNCTIONS = { md5: "MD5", sha256: "SHA256" } as const satisfies Record<Hash, string>;

/** The digest's bytes. */
export function digestOf(hash: Hash, text: Sql): Sql {
  return sql`${raw(FUNCTIONS[hash])}(${text})`;
}

/** The same bytes, from a digest that is written in hex. */
export function fromHex(hash: Hash, text: Sql): Sql {
  return sql`toFixedString(unhex(${text}), ${raw(DIGEST_BYTES[hash])})`;
}

export function toHex(digest: Sql): Sql {
  return sql`lower(hex(${digest}))`;
}

export function isDigest(hash: Hash, text: Sql): Sql {
  return sql`(length(${text}) = ${raw(2 * DIGEST_BYTES[hash])} AND match(${text}, '^[0-9a-fA-F]+$'))`;
}
