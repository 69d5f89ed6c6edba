// Whether values look like e-mail addresses, phone numbers or device IDs.

import { subjectOf } from "./names";

/** `logo@2x.png` is a file, and `react@18.2.rc` a release. */
const EMAIL =
  /[\p{L}\p{N}_](@|%40)(?!\dx\.|\d+\.\d+\.)[\p{L}\p{N}-]{1,63}(\.[\p{L}\p{N}-]{1,63}){0,8}\.\p{L}{2}/u;
const INTERNATIONAL_PHONE = /(?<![\w+])(?:\+|%2B)\(?[1-9](?:[\s().-]{0,2}\d){7,14}(?!\d)/i;
const PHONE_WITH_AREA_CODE = /\([2-9]\d\d\)\s?\d{3}[\s.-]\d{4}(?!\d)/;
const MAC_ADDRESS = /^(?:[\da-f]{2}[:-]){5}[\da-f]{2}$/i;
const ID_IN_PAGE_ADDRESS =
  /[?&](?:phone|mobile|tel|msisdn|idfa|idfv|gaid|oaid|imei|device_?id|android_?id)=(?=[\w%+-]{0,40}\d)[\w%+-]{7}/i;

/** Patterns that nothing but a personal value fits, so most are looked for inside other text too. */
const UNMISTAKABLE = [
  EMAIL,
  INTERNATIONAL_PHONE,
  PHONE_WITH_AREA_CODE,
  MAC_ADDRESS,
  ID_IN_PAGE_ADDRESS,
];

const UUID = /^\{?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\}?$/i;
const DIGEST = /^(?=.*[a-f])(?:[\da-f]{16}|[\da-f]{32}|[\da-f]{40}|[\da-f]{64})$/i;
const IMEI = /^(?:01|35|86|99)\d{13}$/;
const PHONE_WITH_ZERO = /^\(?0[1-9](?:[\s()./-]{0,2}\d){8,10}$/;
const AMERICAN_PHONE = /^(?:1[\s.-])?\d{3}[\s.-]\d{3}[\s.-]\d{4}$/;
const CHINESE_MOBILE = /^(?:86[\s-]?)?1[3-9]\d[\s-]?\d{4}[\s-]?\d{4}$/;

/** Patterns that personal values fit, but so do the numbers of some products and orders. */
const LIKELY = [UUID, DIGEST, IMEI, PHONE_WITH_ZERO, AMERICAN_PHONE, CHINESE_MOBILE];

/** A few letters may come first, and anything after, as in `tel. 912 34 567 (work)`. */
const LONG_NUMBER = /^\D{0,6}\d(?:[\s()./-]{0,2}\d){6}/;
/** A device's code has many digits or a long unbroken run, which a name such as `motorola_edge_30_pro` has not. */
const LONG_CODE = /^(?=(?:\D*\d){6}|.*[a-z\d]{12})(?=.*\d)[\w:.=+/-]{16,}$/i;
const IP_ADDRESS = /^(?:\d{1,3}(?:\.\d{1,3}){3}|(?:[\da-f]{0,4}:){3,7}[\da-f]{1,4})$/i;

/** Patterns that count as personal only if the name of the tag or column says so. */
const POSSIBLE = [LONG_NUMBER, LONG_CODE, IP_ADDRESS];

const DAY = /^(?:\d{4}[/-]\d\d[/-]\d\d|\d\d?[./-]\d\d?[./-](?:19|20)\d\d)(?:$|[T ][\d:.+ Z-]*$)/;
/** Spreadsheets put `.0` after whole numbers, phone numbers included. */
const FRACTION = /^[+-]?\d+\.(?!0$)\d+$/;

/** How many of some distinct values fit each kind of pattern. It keeps counts only, never the values. */
export interface Look {
  readonly values: number;
  readonly unmistakable: number;
  readonly likely: number;
  readonly possible: number;
}

/** An address is at most 254 characters, and the rest are shorter. */
export const LONGEST_LOOKED_AT = 1000;

function isWrittenAs(patterns: readonly RegExp[], value: string): boolean {
  return patterns.some((each) => each.test(value)) && !DAY.test(value) && !FRACTION.test(value);
}

export function lookOf(values: readonly string[]): Look {
  const distinct = [...new Set(values)].map((value) => value.slice(0, LONGEST_LOOKED_AT));
  const count = (patterns: readonly RegExp[]): number =>
    distinct.filter((value) => isWrittenAs(patterns, value)).length;
  return {
    values: distinct.length,
    unmistakable: count(UNMISTAKABLE),
    likely: count([...UNMISTAKABLE, ...LIKELY]),
    possible: count([...UNMISTAKABLE, ...LIKELY, ...POSSIBLE]),
  };
}

/** How many of the look's values count as personal, in a tag, a property or a column with these names. */
export function countPersonal(names: readonly string[], look: Look): number {
  const counts = { person: look.possible, unknown: look.likely, thing: look.unmistakable };
  return counts[subjectOf(names)];
}

/** A slip or two, such as an address typed as a town, must not hide a whole tag. */
export function areEnough(personal: number, values: number): boolean {
  return personal > 0 && (personal * 2 > values || (personal >= 3 && personal * 10 >= values));
}

export function lookPersonal(
  names: string | readonly string[],
  values: readonly string[],
): boolean {
  const look = lookOf(values);
  return areEnough(countPersonal([names].flat(), look), look.values);
}

export function isUnmistakable(value: string): boolean {
  return isWrittenAs(UNMISTAKABLE, value);
}
