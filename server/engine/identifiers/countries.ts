// The country of a phone number, in SQL. Some countries share a calling code, and are told apart as libphonenumber
// does it, by its own patterns.
import { type CountryCode, getCountryCallingCode, Metadata } from "libphonenumber-js";
import metadata from "libphonenumber-js/min/metadata";
import { join, type Sql, sql } from "#platform/warehouse/sql";

const NUMBER_TYPES = [
  "FIXED_LINE",
  "MOBILE",
  "PREMIUM_RATE",
  "TOLL_FREE",
  "SHARED_COST",
  "VOIP",
  "PERSONAL_NUMBER",
  "PAGER",
  "UAN",
  "VOICEMAIL",
];

/** The library's types leave this method out. */
interface WithTypes {
  type(name: string): { pattern(): string } | undefined;
}

/** For the digits after the calling code. */
function patternOf(country: CountryCode): string {
  const plans = new Metadata();
  plans.selectNumberingPlan(country);
  const plan = plans.numberingPlan;
  const patterns = NUMBER_TYPES.map((name) => (plan as unknown as WithTypes).type(name)?.pattern());
  return plan?.leadingDigits() || `(?:${patterns.filter(Boolean).join("|")})$`;
}

/** A number that fits none of a code's countries is taken for the main one's. */
function isUnderCode(number: Sql, code: string, wanted: readonly CountryCode[]): Sql {
  const sharing = metadata.country_calling_codes[code] ?? [];
  const hasCode = sql`startsWith(${number}, ${`+${code}`})`;
  if (sharing.every((country) => wanted.includes(country))) return hasCode;
  const fits = (countries: readonly CountryCode[]): Sql =>
    sql`match(${number}, ${`^\\+${code}(?:${countries.map(patternOf).join("|")})`})`;
  // The first country that fits has it. Most numbers are settled by one test.
  const answers = sharing.map((country) => Number(wanted.includes(country)));
  const usual = answers[0] ?? 0;
  const cases = sharing.map((country, index) => sql`${fits([country])}, ${answers[index] ?? 0}`);
  const unusual = sharing.filter((_, index) => answers[index] !== usual);
  return sql`(${hasCode} AND if(${fits(unusual)}, multiIf(${join(cases)}, ${usual}), ${usual}) = 1)`;
}

/** `number` is in E.164. */
export function isInCountries(number: Sql, countries: readonly CountryCode[]): Sql {
  const codes = [...new Set(countries.map((country) => getCountryCallingCode(country)))];
  return sql`(${join(
    codes.map((code) => isUnderCode(number, code, countries)),
    " OR ",
  )})`;
}
