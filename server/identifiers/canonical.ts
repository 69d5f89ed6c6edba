import { hash } from "node:crypto";
import type { Catalog, CatalogIdentifierType } from "../catalog/catalog";
import { canonicalPhone } from "./canonical-phone";
import { requireCountry } from "./phones";

/** The twin of what `selectIdentifiers` does in SQL, for an ID that somebody asks about. */
function canonicalOf({ workspace }: Catalog, type: CatalogIdentifierType, text: string): string {
  switch (type.form) {
    case "upper":
      return text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
    case "lower":
      return text.toLowerCase();
    case "keep":
      return text;
    case "phone": {
      const { defaultCountry: country } = workspace;
      return canonicalPhone(text, country ? requireCountry(country) : undefined) || text;
    }
  }
}

/** What the text could be stored as. Among hashed identifiers that is the text itself, or its digest. */
export function canonicalSpellings(
  catalog: Catalog,
  type: CatalogIdentifierType,
  text: string,
): string[] {
  const own = canonicalOf(catalog, type, text);
  if (type.hash === null) return [own];
  const unhashed = catalog.requireIdentifierType(type.key.slice(0, type.key.lastIndexOf(":")));
  return [own, hash(type.hash, canonicalOf(catalog, unhashed, text))];
}
