import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { sql } from "#platform/warehouse/sql";
import { importCsv, openTestStores } from "#testing/stores";
import { countRule } from "../counts/count-rules";
import { sampleMembers } from "../counts/members";
import { describeTagMemory, warmUp } from "./keep-warm";

// The values of `serial` are too many for a count to wait for.
const USERS = 70_000;
const colourOf = (id) => ["red", "green", "blue"][id % 3];
const rule = (root) => ({ version: 1, root });
const RED = { type: "tag", tag: "colour", in: ["red"] };
const FEW = {
  type: "and",
  children: [RED, { type: "tag", tag: "serial", in: ["s3", "s4", "s6"] }],
};
let stores;

beforeAll(async () => {
  stores = await openTestStores({ smallLoadCells: 0 });
  const lines = Array.from({ length: USERS }, (_, id) => `${id},${colourOf(id)},${id % 2},s${id}`);
  await importCsv(stores, ["id,colour,half,serial", ...lines].join("\n"));
});
afterEach(() => vi.restoreAllMocks());
afterAll(() => stores.close());

async function countWithStatements(root) {
  const sent = vi.spyOn(stores.warehouse.home, "send");
  const { count } = await countRule(stores, rule(root));
  const statements = sent.mock.calls.length;
  sent.mockRestore();
  return { count, statements };
}

test("a large load gives users with the same values a run of codes", async () => {
  const { allocation, field } = (await stores.catalog.read()).requireTag("half").layers[0];
  const runs = await stores.warehouse.home.rows(sql`
    SELECT bitmapMax(members) - bitmapMin(members) + 1 AS codes FROM bitmaps
    WHERE version = ${allocation} AND field = ${field}`);
  expect(runs).toEqual([{ codes: USERS / 2 }, { codes: USERS / 2 }]);
});

test("a sample of members is not all from one run", async () => {
  const { users } = await sampleMembers(stores, rule({ type: "all" }));
  expect(users).toHaveLength(10);
  expect(new Set(users.map((id) => id % 2)).size).toBe(2);
});

test("the order of a sample does not tell which members share their values", async () => {
  const { users } = await sampleMembers(stores, rule({ type: "all" }));
  expect(users).toEqual(users.toSorted((left, right) => left - right));
});

test("a large tag is counted by SQL while it loads, and then with no statement at all", async () => {
  const { residence } = stores.memory;
  await residence.reset(2 ** 28);
  expect((await countWithStatements(FEW)).count).toBe(2);
  await expect.poll(() => residence.usage.isLoading).toBe(false);
  expect(await countWithStatements(FEW)).toEqual({ count: 2, statements: 0 });
});

test("warming loads every tag that fits, and the others are still counted", async () => {
  const catalog = await stores.catalog.read();
  for (const [budget, tagsHeld] of [
    [2 ** 28, 3],
    [2 ** 21, 2],
  ]) {
    await stores.memory.residence.reset(budget);
    await warmUp(stores, catalog);
    const memory = await describeTagMemory(stores);
    expect(memory).toMatchObject({ tags: 3, tagsHeld, isLoading: false });
    expect(memory.usedBytes).toBeLessThanOrEqual(budget);
    expect(await countWithStatements(RED)).toEqual({ count: Math.ceil(USERS / 3), statements: 0 });
    expect((await countWithStatements(FEW)).count).toBe(2);
  }
});

test.each(["loads", "counts"])("if a thread fails while it %s, SQL answers", async (work) => {
  const { residence } = stores.memory;
  await residence.reset(2 ** 28);
  if (work === "counts") await warmUp(stores, await stores.catalog.read());
  const { threads } = residence;
  const ask = threads.ask.bind(threads);
  vi.spyOn(threads, "ask").mockImplementationOnce((thread, kind) => ask(thread, kind, null));
  const { count, statements } = await countWithStatements(FEW);
  expect(count).toBe(2);
  expect(statements).toBeGreaterThan(0);
  expect(residence.threads).not.toBe(threads);
});

test("a tag's values leave memory soon after they are replaced", async () => {
  const { residence } = stores.memory;
  await residence.reset(2 ** 28);
  await countRule(stores, rule(FEW));
  await expect.poll(() => residence.usage.isLoading).toBe(false);
  await importCsv(stores, "id,serial\n3,s3\n", { replace: true, override: true });
  const catalog = await stores.catalog.read();
  await warmUp(stores, catalog);
  // Reports and jobs that hold the catalog from before may still be reading them.
  expect(residence.usage.usedBytes).toBeGreaterThan(2 ** 21);

  vi.spyOn(Date, "now").mockReturnValue(Date.now() + 3 * 60_000);
  await warmUp(stores, catalog);
  expect(residence.usage.usedBytes).toBeLessThan(2 ** 20);
  expect(await countWithStatements(FEW)).toEqual({ count: 1, statements: 0 });
});
