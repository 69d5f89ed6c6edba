// The synthetic users. Every cell is a hash of the user's number, so the same size gives the same file.
import { createWriteStream, existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import type { Shard } from "../server/platform/warehouse/shard";
import { raw } from "../server/platform/warehouse/sql";

/** Values are the numbers from 1, which the baselines store as small integers. */
export const CHOICES = {
  gender: { values: 2, skewed: false, draws: 1 },
  age: { values: 8, skewed: false, draws: 1 },
  platform: { values: 3, skewed: false, draws: 1 },
  city: { values: 339, skewed: true, draws: 1 },
  level: { values: 9, skewed: true, draws: 1 },
  interests: { values: 2000, skewed: true, draws: 3 },
  topics: { values: 3_000_000, skewed: true, draws: 2 },
} as const;
export type Choice = keyof typeof CHOICES;

export const CHOICE_TAGS = Object.keys(CHOICES) as Choice[];
export const MOST_SPEND = 10_000;
export const FIRST_DAY = "2020-01-01";
export const DAYS = 2000;

export function isMultiple(tag: Choice): boolean {
  return CHOICES[tag].draws > 1;
}

/** What `corral import users` would send for such a file. */
export const IMPORT_OPTIONS = {
  id: "id",
  identifiers: [{ type: "gaid", column: "device" }],
  kinds: CHOICE_TAGS.map((column) => ({ column, kind: "choice" })),
  multi: CHOICE_TAGS.filter(isMultiple),
};

/** From 0 up to 1. The column `edition` gives a user other values. */
function uniform(salt: string): string {
  return `(bitShiftRight(sipHash64(number, edition, '${salt}'), 11) / ${2 ** 53})`;
}

function choiceCell(tag: Choice): string {
  const { values, skewed, draws } = CHOICES[tag];
  const drawn = Array.from({ length: draws }, (_, draw) => {
    const share = uniform(`${tag}${draw}`);
    // A uniform exponent gives value K a chance close to 1/K, which is Zipf's law.
    return `toUInt32(${skewed ? `pow(${values + 1}, ${share})` : `1 + ${share} * ${values}`})`;
  });
  return draws === 1 ? drawn.join() : `arrayDistinct([${drawn.join(", ")}])`;
}

/** `source` yields each user's `number` and `edition`. */
function selectUsers(source: string): string {
  return `
    SELECT concat('u', lower(hex(intHash64(number + 1)))) AS id,
      ${CHOICE_TAGS.map((tag) => `${choiceCell(tag)} AS ${tag}`).join(", ")},
      toDecimal64(toUInt32(pow(${uniform("spend")}, 3) * ${MOST_SPEND * 100}), 2) / 100 AS spend,
      toDate('${FIRST_DAY}') + toUInt16(${uniform("joined")} * ${DAYS}) AS joined,
      toString(reinterpretAsUUID(sipHash128(number))) AS device
    FROM (${source})`;
}

function asCsv(users: string): string {
  const joined = CHOICE_TAGS.filter(isMultiple).map(
    (tag) => `arrayStringConcat(${tag}, '|') AS ${tag}`,
  );
  return `SELECT * REPLACE (${joined.join(", ")}) FROM (${users})`;
}

export async function writeOnce(engine: Shard, path: string, select: string): Promise<string> {
  if (existsSync(path)) return path;
  const settings = { format_custom_field_delimiter: ",", format_custom_escaping_rule: "Raw" };
  await engine.read(
    raw(`${select} FORMAT CustomSeparatedWithNames`),
    (bytes) => pipeline(bytes, createWriteStream(`${path}.part`, { flush: true })),
    { settings },
  );
  await rename(`${path}.part`, path);
  return path;
}

export function writeUsers(engine: Shard, path: string, users: number): Promise<string> {
  const source = `SELECT number, toUInt64(0) AS edition FROM numbers_mt(${users})`;
  return writeOnce(engine, path, asCsv(selectUsers(source)));
}

/** Update K, from 1, gives every hundredth user new values, starting at user K - 1. */
export function writeUpdate(
  engine: Shard,
  path: string,
  users: number,
  update: number,
): Promise<string> {
  const source = `SELECT number, toUInt64(${update}) AS edition FROM numbers(${update - 1}, ${users - update + 1}, 100)`;
  return writeOnce(engine, path, asCsv(selectUsers(source)));
}

/** Everyone, as they are after the first `updates` updates. */
export function selectUpdatedUsers(users: number, updates: number): string {
  return selectUsers(
    `SELECT number, toUInt64(if(number % 100 < ${updates}, number % 100 + 1, 0)) AS edition FROM numbers_mt(${users})`,
  );
}

export const MANY_TAGS = 200;

/** Tag K of the wide file has K + 1 values. */
export function manyTagCell(tag: number): string {
  return `1 + intHash64(number * ${MANY_TAGS} + ${tag}) % ${tag + 1}`;
}

export function writeManyTags(engine: Shard, path: string, users: number): Promise<string> {
  const cells = Array.from(
    { length: MANY_TAGS },
    (_, index) => `${manyTagCell(index + 1)} AS trait${index + 1}`,
  );
  return writeOnce(
    engine,
    path,
    `SELECT concat('u', lower(hex(intHash64(number + 1)))) AS id, ${cells.join(", ")} FROM numbers_mt(${users})`,
  );
}
