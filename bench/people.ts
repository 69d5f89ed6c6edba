// What a retail CRM knows of the synthetic users. Every cell is a hash of the user's number.
import type { Shard } from "../server/platform/warehouse/shard";
import { writeOnce } from "./data-set";
import { PRODUCTS, userIdOf } from "./event-data";
import type { ClickHouseTable } from "./wide-tables";

const CATEGORIES = 40;

function below(limit: number | string, salt: string): string {
  return `(sipHash64(number, '${salt}') % ${limit})`;
}

function oneOf(values: string, salt: string): string {
  const list = values.split(",");
  return `['${list.join("', '")}'][1 + ${below(list.length, salt)}]`;
}

export const PEOPLE: ClickHouseTable = {
  name: "people",
  columns: `id String, person UInt32, born Date32, ends Date, postcode String, job LowCardinality(String), home UInt32,
    tier LowCardinality(String), email String, phone String`,
};

export const PEOPLE_OPTIONS = {
  id: "id",
  identifiers: ["email", "phone"].map((type) => ({ type, column: type })),
  kinds: [{ column: "home", kind: "choice" }],
};

/** At ten million users there are about 1.5 million postcodes and 3.7 million households. */
export function writePeople(engine: Shard, path: string, users: number): Promise<string> {
  const letter = (salt: string): string => `char(65 + ${below(20, salt)})`;
  return writeOnce(
    engine,
    path,
    `SELECT ${userIdOf("number")} AS id, number AS person,
      toDate32('1945-01-01') + toUInt16(${below(22_000, "born")}) AS born,
      toDate('2025-01-01') + toUInt16(${below(3650, "ends")}) AS ends,
      concat(${oneOf("SW,SE,NW,N,E,W,EC,WC,B,M,L,G,LS,BS,S,NE,CF,EH,BT", "area")}, 1 + ${below(20, "district")}, ' ',
        ${below(10, "sector")}, ${letter("unit")}, ${letter("street")}) AS postcode,
      concat(${oneOf("Senior,Junior,Lead,Chief,Trainee", "rank")}, ' ',
        ${oneOf("Software Engineer,Civil engineer,Nurse,Teacher,Accountant,Driver,Designer,Chef", "trade")}, ' ', ${below(500, "grade")}) AS job,
      1 + ${below(Math.ceil(users * 0.4), "home")} AS home,
      ${oneOf("Gold,Silver,Silver,Bronze,Bronze,Bronze", "tier")} AS tier,
      if(${below(10, "mailed")} < 8, concat('user.', number, '@', ${oneOf("example.com,example.com,example.com,example.net,mail.example,example.org", "domain")}), '') AS email,
      if(${below(10, "phoned")} < 6, concat(${oneOf("+49151,+33612,+39333,+34612", "country")}, 10000000 + number % 10000000), '') AS phone
    FROM numbers_mt(${users})`,
  );
}

export function categoryOf(product: string): string {
  return `intHash32(${product}) % ${CATEGORIES}`;
}

export function writeProducts(engine: Shard, path: string): Promise<string> {
  const select = `SELECT number + 1 AS product, concat('c', ${categoryOf("toUInt16(number + 1)")}) AS category FROM numbers(${PRODUCTS})`;
  return writeOnce(engine, path, select);
}

/** Every tenth user becomes Silver. */
export function writeDemoted(engine: Shard, path: string, users: number): Promise<string> {
  return writeOnce(
    engine,
    path,
    `SELECT ${userIdOf("number")} AS id, 'Silver' AS tier FROM numbers(0, ${users}, 10)`,
  );
}
