import { hash } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { watchForIncidents } from "#admin/scheduler/watch";
import { systemActor } from "#kernel/actor/actor";
import { saveAudience } from "#library/audiences/save";
import { listValues } from "#library/tags/values";
import { collect } from "#main/boot/collect";
import { sql } from "#platform/warehouse/sql";
import { packageLines } from "#testing/packages";
import { importCsv, importWithoutJob, openTestStores, resultOf } from "#testing/stores";
import { countRule } from "../../counts/count-rules";
import { mergeLayers, startCompaction } from "./job";
import { planMerges } from "./plan";
import { compactIfDue } from "./schedule";

let stores;
beforeAll(async () => {
  // Small layers would fold each other, and leave nothing to compact.
  stores = await openTestStores({ bucketShift: 3, smallLoadCells: 0 });
});
afterAll(() => stores.close());

const layersOf = async (key) => (await stores.catalog.read()).requireTag(key).layers;
const countOf = async (root) => (await countRule(stores, { version: 1, root })).count;
const context = () => ({ stores, signal: new AbortController().signal, progress() {} });

async function valuesOf(key) {
  const { values } = await listValues(stores, { key, limit: 100, offset: 0 });
  return Object.fromEntries(values.map(({ value, count }) => [value, count]));
}

async function openAlerts() {
  await watchForIncidents(stores);
  return stores.db.alert.findMany({ where: { resolvedAt: null } });
}

async function planFor(key) {
  const catalog = await stores.catalog.read();
  const merge = planMerges(catalog, 2).find(({ tags }) => tags.some((tag) => tag.key === key));
  return [catalog, merge];
}

test("identifiers, first spellings and cleared values survive, once the old layers are gone", async () => {
  const identifiers = [
    { type: "phone", column: "phone" },
    { type: "email", column: "email" },
  ];
  const load = (rows, options) =>
    importCsv(stores, `id,city,phone,email\n${rows}`, { identifiers, country: "US", ...options });
  await load("a,Oslo,2025550101,a@example.com\nb,Rome,2025550102,b@example.com\nc,Rome,,\n");
  await load("b,OSLO|Lima,2025550103,\nd,,2025550104,d@example.com\n", { multi: ["city"] });
  await load("c,,,c@example.com\nc,,,c2@example.com\n");

  await resultOf(stores, await startCompaction(stores, systemActor));
  await collect(stores, new Date(Date.now() + 3_600_000));

  expect(await layersOf("city")).toHaveLength(1);
  expect(await valuesOf("city")).toEqual({ Oslo: 2, Lima: 1 });
  expect(await countOf({ type: "has", tag: "city" })).toBe(2);
  await saveAudience(stores, systemActor, {
    name: "all",
    rule: { version: 1, root: { type: "all" } },
  });
  const linesOf = async (idType, digest) =>
    (await packageLines(stores, { audience: "all", idType, hash: digest })).lines.sort();
  expect(await linesOf("phone", "md5")).toEqual(
    ["+12025550101", "+12025550103", "+12025550104"].map((phone) => hash("md5", phone)).sort(),
  );
  expect(await linesOf("email")).toEqual(
    ["a", "c2", "c", "d"].map((name) => `${name}@example.com`),
  );
});

test("an update that is published during a compaction stays on top", async () => {
  await importCsv(stores, "id,tier\na,gold\nb,gold\n");
  await importCsv(stores, "id,tier\nc,tin\n");
  const planned = await planFor("tier");
  await importCsv(stores, "id,tier\na,lead\n");

  expect(await mergeLayers(context(), ...planned)).toBe(true);

  expect(await layersOf("tier")).toHaveLength(2);
  expect(await valuesOf("tier")).toEqual({ gold: 1, tin: 1, lead: 1 });
  expect(await countOf({ type: "tag", tag: "tier", in: ["gold"] })).toBe(1);
});

test("a compaction never brings back what an import replaced meanwhile", async () => {
  const planned = await planFor("tier");
  await importCsv(stores, "id,tier\nd,iron\n", { replace: true });

  expect(await mergeLayers(context(), ...planned)).toBe(false);

  expect(await valuesOf("tier")).toEqual({ iron: 1 });
});

test("an import that a compaction overtakes is worked out again", async () => {
  await importCsv(stores, "id,tier\na,gold\n");
  let planned = await planFor("tier");
  await importWithoutJob(stores, "id,tier\na,tin\nd,tin\n", async () => {
    if (planned) expect(await mergeLayers(context(), ...planned)).toBe(true);
    planned = undefined;
  });

  expect(await valuesOf("tier")).toEqual({ tin: 2 });
});

test("layers are compacted by themselves once updates have paused, and again soon after a failure", async () => {
  for (const id of "abcdef") await importCsv(stores, `id,visits\n${id},1\n`);
  expect(await compactIfDue(stores)).toBeUndefined();

  const later = new Date(Date.now() + 600_000);
  await stores.warehouse.home.run(sql`RENAME TABLE bitmaps TO lost_bitmaps`);
  await expect(resultOf(stores, await compactIfDue(stores, later))).rejects.toThrow();
  await stores.warehouse.home.run(sql`RENAME TABLE lost_bitmaps TO bitmaps`);
  expect(await openAlerts()).toMatchObject([
    { name: "visits", reason: { code: "alert.compactionFailed" } },
  ]);
  expect(await compactIfDue(stores)).toBeUndefined();
  const job = await compactIfDue(stores, new Date(Date.now() + 31_000));

  expect(await resultOf(stores, job)).toMatchObject({ layersRemoved: 5 });
  expect(await openAlerts()).toEqual([]);
  expect(await valuesOf("visits")).toEqual({ 1: 6 });
  expect(await compactIfDue(stores, later)).toBeUndefined();
});
