// The spellings that platforms ask for, as SQL.

import { raw, type Sql, sql } from "#platform/warehouse/sql";
import type { PresetOptions } from "#shared/presets";

type Case = "upper" | "lower";

function ifMatching(text: Sql, pattern: string): Sql {
  return sql`if(match(${text}, ${pattern}), ${text}, '')`;
}

export const unchanged: Normalise = (canonical) => canonical;

export const email: Normalise = (canonical) =>
  ifMatching(canonical, String.raw`^[^@\s\p{Z}]+@[^@\s\p{Z}]+\.[^@\s\p{Z}]+$`);

/** Gmail delivers to one mailbox whatever the dots, and whatever follows a plus. */
export const emailAsGoogleReads: Normalise = (canonical) => {
  const address = sql`replaceRegexpAll(${canonical}, ${String.raw`[\s\p{Z}]`}, '')`;
  const domain = sql`substringIndex(${address}, '@', -1)`;
  const mailbox = sql`replaceAll(extract(${address}, '^[^+@]*'), '.', '')`;
  return email(sql`if(${domain} IN ('gmail.com', 'googlemail.com') AND countSubstrings(${address}, '@') = 1,
    concat(${mailbox}, '@', ${domain}), ${address})`);
};

/** A phone's canonical form is E.164. `national` is for platforms that take only mainland China's mobiles. */
export function phone(form: PresetOptions["phoneForm"] = "e164"): Normalise {
  return (canonical) =>
    ({
      e164: canonical,
      digits: sql`substring(${canonical}, 2)`,
      national: sql`extract(${canonical}, '^[+]86(1[0-9]{10})$')`,
    })[form];
}

/** An IDFA or a GAID, whose canonical form has its hyphens. */
export function advertisingId(letters: Case): Normalise {
  const groups = [8, 4, 4, 4, 12].map((digits) => `[0-9A-Fa-f]{${digits}}`);
  return (canonical) => sql`${raw(letters)}(${ifMatching(canonical, `^${groups.join("-")}$`)})`;
}

/** The rules of `idfa` and `gaid`, for a platform that takes both under one name. */
export function advertisingIds<Labels>(
  letters: PresetOptions["deviceCase"] = "usual",
  labels: Labels,
): Record<"idfa" | "gaid", { normalise: Normalise; labels: Labels }> {
  return {
    idfa: { normalise: advertisingId(letters === "usual" ? "upper" : letters), labels },
    gaid: { normalise: advertisingId(letters === "usual" ? "lower" : letters), labels },
  };
}

/** An MEID has 14 characters. */
export const imei: Normalise = (canonical) => ifMatching(canonical, "^[0-9a-z]{14,15}$");

/** Turns an identifier's canonical form into a platform's. It gives `''` for one that the platform cannot use. */
export type Normalise = (canonical: Sql) => Sql;
