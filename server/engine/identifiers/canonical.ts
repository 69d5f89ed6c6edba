import { hash } from "node:crypto";
import { type Catalog, type CatalogIdentifierType, plainKeyOf } from "#kernel/catalog/catalog";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import { scrub } from "#shared/spelling";
import { addressesInText } from "./addresses";
import { canonicalPhone } from "./canonical-phone";
import { otherFormOfText } from "./phone-forms";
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
  given: string,
): string[] {
  // Longer texts are no identifiers, and would take the patterns long.
  const isAddress = plainKeyOf(type) === "email" && given.length <= IMPORT_LIMITS.idBytes;
  const [only, another] = isAddress ? addressesInText(given) : [];
  const text = only !== undefined && another === undefined ? only : scrub(given);
  const own = canonicalOf(catalog, type, text);
  if (type.form === "phone") return [own, otherFormOfText(own) ?? []].flat();
  if (type.hash === null) return [own];
  const unhashed = catalog.requireIdentifierType(type.key.slice(0, type.key.lastIndexOf(":")));
  const { hash: algorithm } = type;
  const spellings = spellingsOfText(unhashed, canonicalOf(catalog, unhashed, text));
  return [own, ...spellings.map((spelling) => hash(algorithm, spelling))];
}
