// Seeded people, the same people as tables of each layout, and a check of what a load made of them.
import { Readable } from "node:stream";
import { expect } from "vitest";
import type { z } from "zod";
import { startSourceLoad } from "#ingest/sources/job";
import { saveSource } from "#ingest/sources/save";
import { systemActor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { saveAudience } from "#library/audiences/save";
import { listValues } from "#library/tags/values";
import type { Shard } from "#platform/warehouse/shard";
import { raw } from "#platform/warehouse/sql";
import type { ImportResult } from "#shared/imports";
import { sourceDefinitionSchema } from "#shared/sources";
import { packageLines } from "./packages";
import { resultOf } from "./stores";

type Cell = string | number | boolean | null;

export const people = Array.from({ length: 700 }, (_, number) => ({
  id: `p${number}`,
  city: number % 9 === 0 ? null : ["Oslo", "北京", "it's | here", "007"][number % 4],
  spend: number % 5 === 0 ? null : ((number * 37) % 400) / 8 - 10,
  vip: number % 3 === 0,
  joined: `2024-0${1 + (number % 9)}-1${number % 7}`,
  likes: ["tea", "rock|roll", "a,b", "chess"].filter((_, bit) => (number >> bit) & 1),
}));

export async function createTable(
  shard: Shard,
  table: string,
  definition: string,
  rows: object[] = [],
) {
  await shard.run(raw(`CREATE DATABASE IF NOT EXISTS ${table.split(".")[0]}`));
  await shard.run(raw(`CREATE OR REPLACE TABLE ${table} ${definition}`));
  if (rows.length > 0) await insertRows(shard, table, rows);
}

export function insertRows(shard: Shard, table: string, rows: object[]) {
  const lines = Buffer.from(rows.map((row) => JSON.stringify(row)).join("\n"));
  return shard.write(
    raw(`INSERT INTO ${table} FORMAT JSONEachRow`),
    Readable.from([lines], { objectMode: false }),
  );
}

export const WIDE = `(id String, city LowCardinality(Nullable(String)), spend Nullable(Decimal(10, 3)), vip Bool,
  joined Date, likes Array(LowCardinality(String))) ENGINE = MergeTree ORDER BY id`;
export const LONG =
  "(id String, tag LowCardinality(String), value Nullable(String)) ENGINE = MergeTree ORDER BY (tag, id)";
export const TAGS = ["city", "spend", "vip", "joined", "likes"] as const;

export const longRows = people.flatMap((person) =>
  TAGS.flatMap((tag) =>
    [person[tag]]
      .flat()
      .map((value) => ({ id: person.id, tag, value: value === null ? null : String(value) })),
  ),
);

type Given = z.input<typeof sourceDefinitionSchema>;

/** The source is named after its table. It replaces, and takes its IDs from `id`, unless told otherwise. */
export function definitionOf(
  table: string,
  mapping: Partial<Given["mapping"]>,
  origin: Partial<Given["origin"]> = {},
) {
  const [database, name] = table.split(".");
  return sourceDefinitionSchema.parse({
    name: table,
    origin: { type: "warehouse", database, table: name, ...origin },
    mapping: { type: "users", id: "id", replace: true, ...mapping },
  });
}

export async function reload(stores: Stores, source: string) {
  return resultOf<ImportResult>(stores, await startSourceLoad(stores, systemActor, source));
}

export async function registerAndLoad(
  stores: Stores,
  ...definition: Parameters<typeof definitionOf>
) {
  return reload(stores, (await saveSource(stores, systemActor, definitionOf(...definition))).id);
}

export async function valuesOf(stores: Stores, key: string) {
  const { values } = await listValues(stores, { key, limit: 10_000, offset: 0 });
  return Object.fromEntries(values.map(({ value, count }) => [value, count]));
}

export function tally(cells: (Cell | Cell[])[]) {
  const counts: Record<string, number> = {};
  for (const value of cells.flat())
    if (value !== null) counts[String(value)] = (counts[String(value)] ?? 0) + 1;
  return counts;
}

/** The tags under `prefix` have the people's kinds and values, and the right people have them. */
export async function expectPeople(stores: Stores, prefix: string) {
  const catalog = await stores.catalog.read();
  expect(TAGS.map((tag) => catalog.findTag(prefix + tag))).toMatchObject([
    { kind: "choice", multiple: false },
    { kind: "number" },
    { kind: "boolean" },
    { kind: "date" },
    { kind: "choice", multiple: true },
  ]);
  for (const tag of TAGS) {
    expect(await valuesOf(stores, prefix + tag)).toEqual(
      tally(people.map((person) => person[tag])),
    );
  }
  const children = [
    { type: "tag", tag: `${prefix}likes`, in: ["rock|roll"] },
    { type: "tag", tag: `${prefix}vip`, in: ["no"] },
    { type: "range", tag: `${prefix}spend`, gt: 2.5 },
  ];
  await saveAudience(stores, systemActor, {
    name: prefix,
    rule: { version: 1, root: { type: "and", children } },
  });
  const members = people.filter(
    ({ likes, vip, spend }) => likes.includes("rock|roll") && !vip && spend > 2.5,
  );
  expect((await packageLines(stores, { audience: prefix })).lines.sort()).toEqual(
    members.map(({ id }) => id).sort(),
  );
}
