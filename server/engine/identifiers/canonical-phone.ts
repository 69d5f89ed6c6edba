import { type CountryCode, parsePhoneNumberFromString } from "libphonenumber-js";

/** E.164, or empty if the text cannot be a phone number. */
export function canonicalPhone(text: string, defaultCountry: CountryCode | undefined): string {
  // 00 is the international prefix nearly everywhere, and no national number starts with it.
  const number = parsePhoneNumberFromString(text.replace(/^00/, "+"), { defaultCountry });
  return number?.isPossible() ? number.number : "";
}
