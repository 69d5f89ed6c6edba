// The synthetic events: a log in the order of time, in which some users are far busier than others.
import type { Shard } from "../server/platform/warehouse/shard";
import { writeOnce } from "./data-set";

export const EVENTS_PER_USER = 10;
export const EVENT_DAYS = 90;
export const PRODUCTS = 50_000;
const DAY_MS = 86_400_000;
const START_MS = Date.UTC(2025, 0, 1);

export function dayOfEvents(day: number): string {
  return new Date(START_MS + day * DAY_MS).toISOString().slice(0, 10);
}

/** The ID of the user with the given number, as the file of users has it. */
export function userIdOf(number: string): string {
  return `concat('u', lower(hex(intHash64(toUInt64(${number}) + 1))))`;
}

/** No two events have the same millisecond, so that a plain `windowFunnel` has only one answer. */
export function selectEvents(users: number): string {
  const events = users * EVENTS_PER_USER;
  const uniform = (salt: string): string =>
    `(bitShiftRight(sipHash64(number, '${salt}'), 11) / ${2 ** 53})`;
  // Multiplying by a prime scatters the busy users among the others.
  return `
    SELECT toUInt32(toUInt64(pow(${uniform("user")}, 1.5) * ${users}) * 2654435761 % ${users}) AS person,
      toUInt64(${START_MS} + number * ${(EVENT_DAYS * DAY_MS) / events}) AS ms,
      multiIf(${uniform("event")} < 0.6, 'view', ${uniform("event")} < 0.75, 'search', ${uniform("event")} < 0.9, 'cart', 'buy') AS event,
      toUInt16(pow(1001, ${uniform("page")})) AS page,
      if(event = 'buy', toDecimal32(1 + toUInt16(pow(${uniform("amount")}, 2) * 20000), 2) / 100, 0) AS amount,
      toUInt8(if(event = 'buy' AND ${uniform("coupon")} < 0.2, 1 + number % 9, 0)) AS coupon,
      toUInt16(if(event = 'buy', pow(${PRODUCTS + 1}, ${uniform("product")}), 0)) AS product
    FROM numbers_mt(${events})`;
}

export function writeEvents(engine: Shard, path: string, users: number): Promise<string> {
  const ofOrders = ["amount", "coupon", "product"].map(
    (name) => `if(${name} > 0, toString(${name}), '') AS ${name}`,
  );
  const columns = `${userIdOf("person")} AS id, ms AS time, event, concat('/p/', page) AS page, ${ofOrders}`;
  return writeOnce(engine, path, `SELECT ${columns} FROM (${selectEvents(users)})`);
}
