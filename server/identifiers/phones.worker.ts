import { parentPort } from "node:worker_threads";
import { type CountryCode, parsePhoneNumberFromString } from "libphonenumber-js";

export interface PhoneRequest {
  /** One a line. */
  readonly numbers: string;
  readonly country: CountryCode | undefined;
}

/** E.164, or empty if the text cannot be a phone number. */
function canonical(text: string, defaultCountry: CountryCode | undefined): string {
  // 00 is the international prefix nearly everywhere, and no national number starts with it.
  const number = parsePhoneNumberFromString(text.replace(/^00/, "+"), { defaultCountry });
  return number?.isPossible() ? number.number : "";
}

parentPort?.on("message", ({ numbers, country }: PhoneRequest) => {
  parentPort?.postMessage(numbers.split("\n").map((text) => canonical(text, country)));
});
