import { afterAll, expect, test } from "vitest";
import { backdateHistory } from "#engine/layers/history/backdate";
import { collect } from "#main/boot/collect";
import { sql } from "#platform/warehouse/sql";
import { importsOf } from "#testing/imports";
import { membersOf } from "#testing/matching";
import { mergesOf } from "#testing/merges";
import { startTestServer } from "#testing/server";
import { importEventsCsv } from "#testing/stores";
import { readEverything } from "#testing/traces";
import { tidyOwnValues } from "./tidy";

const server = await startTestServer({ bucketShift: 4 });
const { stores, trpc: api } = server;
const { finish, load, merge, undo } = mergesOf(server);
const { call } = importsOf(() => server);
afterAll(() => server.close());

async function pass(key: string, days = 1) {
  await backdateHistory(stores, key, days);
  await stores.db
    .$executeRaw`UPDATE "Merge" SET "createdAt" = "createdAt" - ${days} * interval '1 day'`;
  await stores.warehouse.runOnEveryShard(
    sql`ALTER TABLE own_values UPDATE written = subtractDays(written, ${days}) WHERE 1`,
    { settings: { mutations_sync: 1 } },
  );
}

/** Who met each test on each of the days, as `name:users`. */
async function pastOf(tag: string, tests: object, days: number[]) {
  const lines = [];
  for (const daysAgo of days) {
    const named = [];
    for (const [name, test] of Object.entries(tests)) {
      const users = await membersOf(stores, { ...test, tag, asOf: { daysAgo } });
      if (users.length > 0) named.push(`${name}:${users}`);
    }
    lines.push(named.join(" "));
  }
  return lines;
}

const among = (...values: string[]) =>
  Object.fromEntries(values.map((value) => [value, { type: "tag", in: [value] }]));

test("an undo gives each ID its own past, and the merges that stay count from their day", async () => {
  await load(["id,tier", "a,", "b,gold", "c,", "d,tin", "z,tin"]);
  await call("PUT", "/tags/tier/history", { days: 90 });
  await pass("tier");
  const first = await merge("b>a");
  await pass("tier", 20);
  await load(["id,tier", "b,silver", "z,gold"]);
  await pass("tier");
  const second = await merge("c>a", "d>a");
  await pass("tier");
  await load(["id,tier", "a,iron"]);
  await pass("tier");
  // The survivor's value hides this one, so the history has no such day.
  await load(["id,tier", "b,"]);
  await pass("tier", 2);
  for (const tier of ["lead", "zinc", "lead", "zinc", "lead", "zinc", "iron"])
    await load(["id,tier", `a,${tier}`]);
  await tidyOwnValues(stores, new Date(Date.now() + 20 * 86_400_000));

  const past = () =>
    pastOf("tier", among("gold", "silver", "tin", "iron"), [26, 25, 5, 4, 3, 2, 1]);
  await undo(first);
  expect(await past()).toEqual([
    "gold:b tin:z",
    "gold:b tin:z",
    "gold:z silver:b",
    "gold:z silver:b tin:a",
    "gold:z silver:b iron:a",
    "gold:z iron:a",
    "gold:z iron:a",
  ]);
  await undo(second);
  expect(await past()).toEqual([
    "gold:b tin:d,z",
    "gold:b tin:d,z",
    "gold:z silver:b tin:d",
    "gold:z silver:b tin:d",
    "gold:z silver:b tin:d iron:a",
    "gold:z tin:d iron:a",
    "gold:z tin:d iron:a",
  ]);
});

test("in a behaviour tag each keeps the value of the day before the merge", async () => {
  const buy = (...ids: string[]) =>
    importEventsCsv(
      stores,
      ["id,event,time", ...ids.map((id, day) => `${id},Paid,2024-01-0${day + 1}`)].join("\n"),
    );
  await buy("e", "f", "f");
  const definition = { event: "Paid", aggregate: "count" };
  await finish(api.behaviours.create.mutate({ key: "orders", definition, cron: null }));
  await call("PUT", "/tags/orders/history", { days: 30 });
  await pass("orders");
  const merged = await merge("f>e");
  await pass("orders", 2);
  const counts = Object.fromEntries([1, 2, 3].map((n) => [n, { type: "range", gte: n, lte: n }]));
  expect(await pastOf("orders", counts, [3, 2, 1])).toEqual(["1:e", "3:e", "3:e"]);
  await undo(merged);
  expect(await pastOf("orders", counts, [3, 2, 1])).toEqual(Array(3).fill("1:e 2:f"));
});

test("a part that is split off and erased leaves nothing in the survivor's past", async () => {
  await load(["id,remark", "g,", "h,plays-the-oboe"]);
  await merge("h>g");
  await pass("tier");
  await call("PUT", "/tags/remark/history", { days: 30 });
  await pass("remark", 2);
  await finish(api.identity.split.mutate({ id: "h" }));
  expect(JSON.stringify(await api.privacy.exportUser.query({ id: "g" }))).not.toContain("oboe");
  const { purgeJobId } = await finish(api.privacy.erase.mutate({ ids: ["h"] }));
  await finish({ jobId: purgeJobId });
  await collect(stores, new Date(Date.now() + 8 * 86_400_000));
  expect(await readEverything(stores)).not.toContain("oboe");
});
