// The audiences that a retail CRM team asks for, each with the SQL that an expert would write for it.
import type { RuleNode } from "../server/shared/rule";
import { categoryOf } from "./people";

export type Everyday = readonly [rule: RuleNode, statement: string];

const ALL: RuleNode = { type: "all" };
const BUY = { type: "event", event: "buy" } as const;
const DAY_MS = 86_400_000;

const people = (test: string): string => `SELECT count() FROM people WHERE ${test}`;
const buyers = (test: string): string =>
  `SELECT count() FROM (SELECT person FROM events WHERE event = 'buy' GROUP BY person HAVING ${test})`;

/** The events' months lie in the past, so "last month" is that many further back. */
function boughtIn(month: number): RuleNode {
  const now = new Date();
  const offset = (2025 - now.getUTCFullYear()) * 12 + month - 1 - now.getUTCMonth();
  return {
    ...BUY,
    from: { startOf: "month", offset },
    to: { startOf: "month", offset: offset + 1 },
  };
}

const [FEBRUARY, MARCH] = ["2025-02-01..2025-02-28", "2025-03-01..2025-03-31"];

/** The events have no returns, so searches stand in for them. */
export const BEHAVIOURS = {
  bought: { event: "buy", aggregate: "count" },
  returned: { event: "search", aggregate: "count" },
  spent: { event: "buy", aggregate: "sum", property: "amount", windows: [FEBRUARY, MARCH] },
};

export const FORMULAS = {
  returns_much: "returned > bought / 3",
  halved: `spent['${MARCH}'] / spent['${FEBRUARY}'] <= 0.5`,
};

export function everydayRules(): Record<string, Everyday> {
  const today = "toDate(now('UTC'))";
  const hasEmail: RuleNode = { type: "identifier", idType: "email" };
  return {
    birthday: [
      { type: "anniversary", tag: "born", withinDays: 14 },
      people(`addYears(born, toYear(${today}) - toYear(born)) BETWEEN ${today} AND ${today} + 14
        OR addYears(born, toYear(${today}) + 1 - toYear(born)) <= ${today} + 14`),
    ],
    "contract-ends": [
      { type: "range", tag: "ends", gte: { daysAhead: 0 }, lte: { daysAhead: 30 } },
      people(`ends BETWEEN ${today} AND ${today} + 30`),
    ],
    postcode: [{ type: "text", tag: "postcode", startsWith: "sw" }, people("postcode ILIKE 'sw%'")],
    "job-title": [
      { type: "text", tag: "job", contains: "engineer" },
      people("job ILIKE '%engineer%'"),
    ],
    domain: [
      { type: "except", include: hasEmail, exclude: { ...hasEmail, domain: ["example.org"] } },
      people("email != '' AND email NOT ILIKE '%@example.org'"),
    ],
    country: [
      { type: "identifier", idType: "phone", country: ["DE"] },
      people("phone LIKE '+49%'"),
    ],
    "top-tenth": [
      { type: "top", of: ALL, by: "spend", percent: 10 },
      "SELECT count() FROM (SELECT 1 FROM users ORDER BY spend DESC LIMIT (SELECT toUInt32(ceil(count() / 10)) FROM users))",
    ],
    "top-by-region": [
      { type: "top", of: ALL, by: "spend", count: 500, per: "city" },
      "SELECT count() FROM (SELECT 1 FROM users ORDER BY spend DESC LIMIT 500 BY city)",
    ],
    "one-a-household": [
      { type: "top", of: ALL, by: "born", count: 1, per: "home" },
      "SELECT count() FROM (SELECT argMax(person, born) AS best FROM people GROUP BY home) WHERE best >= 0",
    ],
    sharing: [
      { type: "sharing", tag: "home", with: { type: "tag", tag: "tier", in: ["Gold"] } },
      people("home IN (SELECT home FROM people WHERE tier = 'Gold')"),
    ],
    "last-month": [
      { type: "except", include: boughtIn(2), exclude: boughtIn(3) },
      buyers("max(toMonth(time) = 2) AND NOT max(toMonth(time) = 3)"),
    ],
    "left-cart": [
      { type: "sequence", steps: [{ event: "cart" }], within: "1d", unless: { event: "buy" } },
      `SELECT count() FROM (
        SELECT groupArrayIf(toUnixTimestamp64Milli(time), event = 'cart') AS carts, groupArrayIf(toUnixTimestamp64Milli(time), event = 'buy') AS buys
        FROM events WHERE event IN ('cart', 'buy') GROUP BY person)
      WHERE arrayExists(cart -> NOT arrayExists(buy -> buy > cart AND buy <= cart + ${DAY_MS}, buys), carts)`,
    ],
    "first-order": [
      { ...BUY, occurrence: "first", where: [{ property: "amount", gt: 100 }] },
      buyers("argMin(amount, time) > 100"),
    ],
    "last-coupon": [
      { ...BUY, occurrence: "last", where: [{ property: "coupon", has: true }] },
      buyers("argMax(coupon, time) > 0"),
    ],
    average: [
      { ...BUY, measure: { average: "amount" }, gt: 50 },
      buyers("sum(amount) > 50 * count()"),
    ],
    "other-pages": [
      { ...BUY, where: [{ property: "page", notIn: ["/p/1", "/p/2", "/p/3"] }] },
      buyers("max(page) > 3"),
    ],
    returns: [
      { type: "tag", tag: "returns_much", in: [true] },
      `SELECT count() FROM (SELECT person FROM events WHERE event IN ('search', 'buy') GROUP BY person
        HAVING 3 * countIf(event = 'search') > countIf(event = 'buy'))`,
    ],
    "spend-halved": [
      { type: "tag", tag: "halved", in: [true] },
      buyers(
        `sumIf(amount, toMonth(time) = 2) > 0 AND 2 * sumIf(amount, toMonth(time) = 3) <= sumIf(amount, toMonth(time) = 2)`,
      ),
    ],
    champions: [
      { type: "tag", tag: "rfm", in: ["Champions", "At risk"] },
      `WITH orders AS (SELECT max(toDate(time)) AS last, count() AS times FROM events WHERE event = 'buy' GROUP BY person),
        (SELECT count() FROM orders) AS buyers
      SELECT count() FROM (
        SELECT 1 + intDiv(5 * (rank() OVER (ORDER BY last) - 1), buyers) AS recency,
          1 + intDiv(5 * (rank() OVER (ORDER BY times) - 1), buyers) AS frequency FROM orders)
      WHERE (recency = 5 AND frequency >= 4) OR (recency <= 2 AND frequency IN (3, 4))`,
    ],
    "product-file": [
      {
        ...BUY,
        where: [
          { property: "product", lookup: { table: "products", column: "category" }, in: ["c7"] },
        ],
      },
      buyers(`max(${categoryOf("product")} = 7)`),
    ],
  };
}

export function demotedSince(asOf: string): Everyday {
  const children: RuleNode[] = [
    { type: "tag", tag: "tier", in: ["Gold"], asOf },
    { type: "tag", tag: "tier", in: ["Silver"] },
  ];
  return [{ type: "and", children }, people("tier = 'Gold' AND person % 10 = 0")];
}
