// Whether values look like e-mail addresses, phone numbers or device IDs.

import { DIMENSION_SEPARATOR } from "../shared/dimensions";

/** Also inside other text, such as a page's address. `logo@2x.png` is a file. */
const EMAIL =
  /[\p{L}\p{N}_](@|%40)(?!\dx\.)[\p{L}\p{N}-]{1,63}(\.[\p{L}\p{N}-]{1,63}){0,8}\.\p{L}{2}/u;

/** Nothing else is written like these. */
const UNMISTAKABLE = [
  EMAIL,
  /^\+(?:[\s().-]{0,2}\d){8,15}$/,
  /^(?:1[\s.-])?(?:\(\d{3}\)\s?|\d{3}[\s.-])\d{3}[\s.-]\d{4}$/,
  /^(?:86[\s-]?)?1[3-9]\d[\s-]?\d{4}[\s-]?\d{4}$/,
  /^(?:[\da-f]{2}[:-]){5}[\da-f]{2}$/i,
];

/** Device IDs, digests and national phone numbers, but the IDs of products and orders as well. */
const LIKELY = [
  /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i,
  /^(?=.*[a-f])(?:[\da-f]{16}|[\da-f]{32}|[\da-f]{40}|[\da-f]{64})$/i,
  /^\(?0[1-9](?:[\s()-]{0,2}\d){8,10}$/,
  /^(?:01|35|86|99)\d{13}$/,
];

/** Any long number or code. Only a name can tell what it is. */
const POSSIBLE = [/^(?=(?:\D*\d){7})[\d\s().+-]{7,24}$/, /^(?=.*\d)[\w:.-]{16,}$/];
const DAY = /^\d{4}-\d\d-\d\d/;

function anyWord(words: string, chinese: string): RegExp {
  return new RegExp(`(?<![a-z])(?:${words})(?:s|id|no|number)?(?![a-z])|${chinese}`);
}

const NAMES_A_PERSON = anyWord(
  "e?mail|(?:cell|tele|mobile)?phone|mobile|tel|cell|fax|msisdn|whatsapp|contact|ip|device|idfa|idfv|gaid|aaid|oaid|caid|imei|android|openid|cookie|anonymous",
  "邮箱|手机|电话|联系|设备",
);
const NAMES_A_THING = anyWord(
  "product|item|article|sku|isbn|ean|upc|gtin|variant|category|brand|order|invoice|transaction|payment|cart|coupon|session|message|request|event|campaign|experiment|content|page|post|video|movie|track|course|plan|store|shop|seller|version",
  "商品|产品|订单|活动|内容|门店|会话",
);

/** How many of some distinct values are written in each way. It holds none of them. */
export interface Look {
  readonly values: number;
  readonly unmistakable: number;
  readonly likely: number;
  readonly possible: number;
}

/** An address is at most 254 characters, and the rest are shorter. */
export const LONGEST_LOOKED_AT = 1000;

export function lookOf(values: readonly string[]): Look {
  const parted = [...new Set(values)].map((value) =>
    value
      .slice(0, LONGEST_LOOKED_AT)
      .split(DIMENSION_SEPARATOR)
      .filter((part) => !DAY.test(part) || EMAIL.test(part)),
  );
  const count = (patterns: readonly RegExp[]): number =>
    parted.filter((parts) => parts.some((part) => patterns.some((each) => each.test(part)))).length;
  return {
    values: parted.length,
    unmistakable: count(UNMISTAKABLE),
    likely: count([...UNMISTAKABLE, ...LIKELY]),
    possible: count([...UNMISTAKABLE, ...LIKELY, ...POSSIBLE]),
  };
}

/** The values of a look that are personal in a tag, a property or a column of that name. */
export function countPersonal(name: string, look: Look): number {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
  if (NAMES_A_PERSON.test(words)) return look.possible;
  return NAMES_A_THING.test(words) ? look.unmistakable : look.likely;
}

/** A slip or two, such as an address typed as a town, must not hide a whole tag. */
export function areEnough(personal: number, values: number): boolean {
  return personal > 0 && (personal * 2 > values || (personal >= 3 && personal * 10 >= values));
}

export function lookPersonal(name: string, values: readonly string[]): boolean {
  const look = lookOf(values);
  return areEnough(countPersonal(name, look), look.values);
}

export function holdsAddress(value: string): boolean {
  return EMAIL.test(value);
}
