// What the name of a tag, a property or a column says that its values are.

export type Subject = "person" | "thing" | "unknown";

interface Words {
  readonly english: string;
  readonly chinese: string;
}

const IDENTIFIERS: Words = {
  english:
    "(?:cell|tele|mobile)?phone|tel|telefon[eo]?|fax|msisdn|whatsapp|ip|idfa|idfv|gaid|aaid|oaid|caid|imei|openid",
  chinese: "电话|手机号|设备号",
};
/** `mobile` is a phone number, but `mobile_order_id` only says how an order came. */
const CHANNELS: Words = {
  english: "e?mail|mobile?|cell|contact|device|android|cookie|anonymous",
  chinese: "邮箱|手机|联系|设备",
};
const AMOUNTS: Words = {
  english: "count|total|sum|amount|revenue|sale|spend|price|cost|balance|income|share|rate|score",
  chinese: "金额|价格|收入|余额|次数|数量",
};
const DETAILS: Words = {
  english: "at|date|time|timestamp|model|version|brand",
  chinese: "时间|日期|型号|版本|品牌",
};
const THINGS: Words = {
  english:
    "product|item|article|part|sku|isbn|ean|upc|gtin|variant|category|order|invoice|receipt|booking|ticket|shipment|transaction|payment|cart|basket|coupon|session|message|request|event|campaign|experiment|content|page|post|video|movie|track|course|plan|store|shop|seller|company|day",
  chinese: "商品|产品|订单|活动|内容|门店|会话",
};

/** As in `phone_number` and `orderId`. */
const ID_SUFFIX = "(?:[ _-]?(?:id|no|nr|num|number|code|key|uuid|ref)s?)?";
/** As in `top_product_30d`. */
const NUMBER_SUFFIX = String.raw`(?:[ _-]?\d+[a-z]?)?`;

function anywhere({ english, chinese }: Words): RegExp {
  return new RegExp(`(?<![a-z])(?:${english})s?${ID_SUFFIX}(?![a-z])|${chinese}`);
}

function atEnd({ english, chinese }: Words): RegExp {
  const word = `(?<![a-z])(?:${english})s?|(?:${chinese})(?:编?号|编码)?`;
  return new RegExp(`(?:${word})${ID_SUFFIX}${NUMBER_SUFFIX}$`);
}

/**
 * The first pattern that fits a name decides. Its last word counts most: `phone_model` is a model, and
 * `order_phone` a phone.
 */
const READINGS: readonly (readonly [RegExp, Subject])[] = [
  [atEnd(AMOUNTS), "thing"],
  [atEnd(DETAILS), "thing"],
  [anywhere(IDENTIFIERS), "person"],
  [atEnd(THINGS), "thing"],
  [anywhere(AMOUNTS), "thing"],
  [anywhere(CHANNELS), "person"],
];

function readName(name: string): Subject {
  const words = name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
  return READINGS.find(([pattern]) => pattern.test(words))?.[1] ?? "unknown";
}

/** Values have several names when a tag or a metric repeats a property. One that names a person decides. */
export function subjectOf(names: readonly string[]): Subject {
  const subjects = names.map(readName);
  if (subjects.includes("person")) return "person";
  return subjects.includes("thing") ? "thing" : "unknown";
}
