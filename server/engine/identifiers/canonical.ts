import { hash } from "node:crypto";
import type { Catalog, CatalogIdentifierType } from "#kernel/catalog/catalog";
import { canonicalPhone } from "./canonical-phone";
import { requireCountry } from "./phones";
import { spellingsOfText, textWithHyphens } from "./spellings";

/**
 * The canonical form of one ID that somebody asks about. It must agree with `selectIdentifiers`, which does this in
 * SQL.
 */
function canonicalOf({ workspace }: Catalog, type: CatalogIdentifierType, text: string): string {
  switch (type.form) {
    case "upper":
      return textWithHyphens(type, text).replace(/[a-z]+/g, (letters) => letters.toUpperCase());
    case "lower":
      return textWithHyphens(type, text).toLowerCase();
    case "keep":
      return text;
    case "phone": {
      const { defaultCountry: country } = workspace;
      return canonicalPhone(text, country ? requireCountry(country) : undefined) || text;
    }
  }
}

/** What the text could be stored as. Among hashed identifiers that is the text itself, or a digest of a spelling. */
export function canonicalSpellings(
  catalog: Catalog,
  type: CatalogIdentifierType,
  text: string,
): string[] {
  const own = canonicalOf(catalog, type, text);
  if (type.hash === null) return [own];
  const unhashed = catalog.requireIdentifierType(type.key.slice(0, type.key.lastIndexOf(":")));
  const { hash: algorithm } = type;
  const spellings = spellingsOfText(unhashed, canonicalOf(catalog, unhashed, text));
  return [own, ...spellings.map((spelling) => hash(algorithm, spelling))];
}
