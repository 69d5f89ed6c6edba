// The sample shop's events, as SQL over the sample's users. Each visit goes some way from browsing to buying.
import { array, bound, join, type Sql, sql } from "#platform/warehouse/sql";
import { chance, longTail, pick } from "./tags";

const DAYS = 60;
const RETURN_DAYS = 3;

const TERMS: Record<string, string> = {
  母婴: "纸尿裤 奶粉 stroller",
  美妆: "防晒霜 lipstick 面膜",
  数码: "headphones 机械键盘 充电宝",
  运动户外: "跑鞋 tent 瑜伽垫",
  宠物用品: "猫粮 猫砂 leash",
  食品生鲜: "coffee 车厘子 牛奶",
  家居: "台灯 pillow 收纳箱",
  图书: "科幻小说 绘本 cookbook",
};

const CAMPAIGNS = { "": 46, Newsletter: 20, "Member day": 15, 直播专场: 12, Retargeting: 7 };

function anyOf(list: Sql, seed: string): Sql {
  return sql`${list}[1 + toUInt8(length(${list}) * ${chance(seed)})]`;
}

/** A row for each visit. Its `number` is the visit's own, so that `chance` differs between a user's visits. */
function selectVisits(users: Sql, today: string): Sql {
  const categories = array("String", Object.keys(TERMS));
  const terms = array("String", Object.values(TERMS));
  return sql`
    SELECT user_id, number, ${pick("campaign", CAMPAIGNS)} AS campaign,
      if(bought_categories != '' AND ${chance("habit")} < 0.8,
        ${anyOf(sql`splitByChar('|', bought_categories)`, "category")}, ${anyOf(categories, "category")}) AS category,
      ${anyOf(sql`splitByChar(' ', ${terms}[indexOf(${categories}, category)])`, "term")} AS term,
      ${chance("search")} < 0.4 AS searches,
      ${chance("depth")} / (if(isLoyal, 1.35, 1) * if(campaign = 'Member day', 1.3, 1) * if(os = 'iOS', 1.1, 1)) AS reluctance,
      round(if(category = '数码', 3, 1) * (19 + 380 * pow(${chance("price")}, 2)), 1) AS price,
      ${bound("Date", today)} - toUInt8(1 + ${DAYS} * ${chance("day")} * (0.5 + 0.5 * ${chance("day")})) AS drawn,
      if(toDayOfWeek(drawn) < 6 AND ${chance("weekend")} < 0.06 AND drawn > ${bound("Date", today)} - ${DAYS - 6},
        drawn - toDayOfWeek(drawn) - 1, drawn) AS day,
      toUInt32(3600 * (7 + 16 * sqrt(${chance("hour")}))) AS second
    FROM (
      SELECT * EXCEPT (person, visit), person * 16 + visit AS number FROM (
        SELECT user_id, number AS person, toUInt8(1 + if(isLoyal, 9, 4) * pow(${chance("visits")}, 2)) AS visits,
          os, bought_categories, last_active, membership IN ('Gold', 'Platinum') AS isLoyal
        FROM ${users} WHERE ${chance("shops")} < if(isLoyal, 0.25, 0.1)
      ) ARRAY JOIN range(visits) AS visit
    )
    WHERE day <= last_active`;
}

/** As CSV. The times are local, and end yesterday, so that every day is whole. */
export function selectSampleEvents(users: Sql, today: string): Sql {
  const landing = pick("landing", longTail("/home /deals /new /members /live"));
  const step = (happens: Sql, event: string, page = sql`''`): Sql =>
    sql`(toUInt8(${happens}), ${event}, ${page})`;
  const steps = [
    step(sql`1`, "page_view", landing),
    step(sql`searches`, "search"),
    step(sql`reluctance < if(searches, 0.85, 0.6)`, "page_view", sql`'/product'`),
    step(sql`reluctance < 0.36`, "add_to_cart"),
    step(sql`reluctance < 0.3 AND ${chance("cart")} < 0.5`, "page_view", sql`'/cart'`),
    step(sql`reluctance < 0.23`, "checkout"),
    step(sql`reluctance < 0.16`, "purchase"),
    step(
      sql`reluctance < 0.16 AND ${chance("return")} < 0.12 AND day + ${RETURN_DAYS} < ${bound("Date", today)}`,
      "return",
    ),
  ];
  return sql`
    SELECT user_id, toString(toDateTime(day + if(step.2 = 'return', ${RETURN_DAYS}, 0), 'UTC') + second + place * toUInt16(20 + 200 * ${chance("pace")})) AS time,
      step.2 AS event, step.3 AS page, if(event = 'search', visit.term, '') AS term,
      if(page = '/product' OR event IN ('add_to_cart', 'checkout', 'purchase', 'return'), visit.category, '') AS category,
      if(place = 1 OR event = 'purchase', visit.campaign, '') AS campaign,
      if(event = 'purchase', toString(price), '') AS revenue,
      if(event = 'return', toString(price), '') AS refund,
      if(event = 'purchase' AND ${chance("coupon")} < 0.3, ${pick("code", { WELCOME10: 2, MEMBER20: 1 })}, '') AS coupon
    FROM (SELECT *, [${join(steps)}] AS steps FROM (${selectVisits(users, today)})) AS visit
    ARRAY JOIN steps AS step, arrayEnumerate(steps) AS place
    WHERE step.1 FORMAT CSVWithNames`;
}
