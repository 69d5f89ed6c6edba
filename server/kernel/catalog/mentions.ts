// Jobs, sources and audit entries have no fixed shape, so any that mentions a hidden name is withheld whole.
import { Prisma } from "#platform/db/generated/client";
import { foldName } from "#shared/text";
import type { Catalog } from "./catalog";

/** Fields that hold one of Corral's own words, such as `"type": "file"`, and so never a tag's key. */
const OWN_WORDS =
  '"(?:type|kind|code|state|match|form|format|encoding|dateOrder|idType)": "[A-Za-z0-9_.-]*"';

/** A PostgreSQL pattern that finds a hidden key or audience ID as a word of a JSON text. */
export function hiddenPattern({ hidden }: Catalog): string | undefined {
  const words = [
    // The database may know the case of ASCII letters only.
    ...(hidden?.tagKeys ?? []).flatMap((key) => [key, foldName(key), key.toUpperCase()]),
    ...(hidden?.audienceIds ?? []),
  ].map((word) =>
    JSON.stringify(word)
      .slice(1, -1)
      .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"),
  );
  if (words.length === 0) return undefined;
  // A word that is followed by `": ` is the name of a JSON field, and so no mention.
  return `(?<![a-z0-9_])(?:${[...new Set(words)].join("|")})(?![a-z0-9_]|": )`;
}

/** Whether any of the JSON columns, listed with commas, matches a `hiddenPattern`. */
export function mentions(columns: Prisma.Sql, pattern: string): Prisma.Sql {
  const text = Prisma.sql`concat_ws(' ', ${columns})`;
  // The first test is the cheaper, and settles most rows.
  return Prisma.sql`(${text} ~* ${pattern} AND regexp_replace(${text}, ${OWN_WORDS}, '', 'g') ~* ${pattern})`;
}
