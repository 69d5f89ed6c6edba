// The `identifier` node: who has an identifier of some type, perhaps at some domains or in some countries.
import { domainToASCII, domainToUnicode } from "node:url";
import { type CountryCode, isSupportedCountry } from "libphonenumber-js";
import type { Catalog, CatalogIdentifierType } from "#kernel/catalog/catalog";
import { type Notice, notice } from "#shared/notices";
import type { ConditionOf } from "#shared/rule";
import { scrub } from "#shared/spelling";
import { foldName } from "#shared/text";
import type { Refuse } from "./selection";

export interface IdentifierCondition {
  /** The type and its hashed twins, as far as they can answer. Unset for the users' own IDs, which everyone has. */
  readonly forms?: readonly CatalogIdentifierType[];
  readonly domains?: readonly string[] | undefined;
  readonly countries?: readonly CountryCode[] | undefined;
  readonly warnings: readonly Notice[];
}

const DOMAIN = /^[\p{L}\p{M}\p{N}_-]+(\.[\p{L}\p{M}\p{N}_-]+)+$/u;

/** A domain in another script is written both in that script and in Punycode. */
function spellingsOfDomain(given: string, refuse: Refuse): string[] {
  const domain = scrub(given).toLowerCase().replace(/^@/, "");
  if (!DOMAIN.test(domain)) refuse("rule.notADomain", { domain: given });
  return [domain, domainToASCII(domain), domainToUnicode(domain)].filter(Boolean);
}

export function readIdentifierCondition(
  catalog: Catalog,
  { idType, domain, country }: ConditionOf<"identifier">,
  node: string,
  refuse: Refuse,
): IdentifierCondition {
  const key = foldName(idType);
  const type = catalog.identifierTypes.find((each) => each.key === key);
  if (!type && key !== "user") refuse("rule.unknownIdentifierType", { type: idType });
  if (domain && key !== "email") refuse("rule.onlyForType", { field: "domain", type: "email" });
  if (country && type?.form !== "phone")
    refuse("rule.onlyForType", { field: "country", type: "phone" });
  if ((domain ?? country)?.length === 0)
    refuse("rule.emptyList", { field: domain ? "domain" : "country" });
  if (!type) return { warnings: [] };

  const loaded = catalog.loadedForms(type);
  const forms = (domain ?? country) ? loaded.filter(({ hash }) => !hash) : loaded;
  const domains = domain?.flatMap((given) => spellingsOfDomain(given, refuse));
  const countries = country?.map((given) => {
    const code = given.trim().toUpperCase();
    return isSupportedCountry(code) ? code : refuse("rule.notACountry", { country: given });
  });
  return {
    forms,
    domains: domains && [...new Set(domains)].sort(),
    countries: countries && [...new Set(countries)].sort(),
    warnings: [
      ...(loaded.length === 0 ? [notice("rule.noIdentifiers", { type: type.name }, node)] : []),
      ...(forms.length < loaded.length ? [notice("rule.hashedIdentifiers", {}, node)] : []),
    ],
  };
}
