import { parentPort } from "node:worker_threads";
import type { CountryCode } from "libphonenumber-js";
import { canonicalPhone } from "./canonical-phone";

export interface PhoneRequest {
  /** The phone numbers, one a line. */
  readonly numbers: string;
  readonly country: CountryCode | undefined;
}

parentPort?.on("message", ({ numbers, country }: PhoneRequest) => {
  parentPort?.postMessage(numbers.split("\n").map((text) => canonicalPhone(text, country)));
});
