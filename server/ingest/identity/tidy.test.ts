import { afterAll, expect, test } from "vitest";
import { sql } from "#platform/warehouse/sql";
import { mergesOf } from "#testing/merges";
import { startTestServer } from "#testing/server";
import { tidyOwnValues } from "./tidy";

const server = await startTestServer();
const { stores } = server;
const { load, merge, undo, valuesOf } = mergesOf(server);
afterAll(() => server.close());

test("the collector drops own values once they are long replaced, and an undo finds the latest", async () => {
  await load(["id,rank", "z0,none", "z1,none"]);
  const merged = await merge("z1>z0");
  const tag = (await stores.catalog.read()).findTag("rank");
  const stored = () =>
    stores.warehouse.countOnEveryShard(sql`own_values WHERE owner = ${tag.id}`, {});
  for (const rank of ["a", "b", "c"]) await load(["id,rank", `z0,${rank}0`, `z1,${rank}1`]);
  await tidyOwnValues(stores, new Date());
  expect(await stored()).toBe(8);
  await tidyOwnValues(stores, new Date(Date.now() + 30 * 86_400_000));
  expect(await stored()).toBe(2);
  await undo(merged);
  expect([await valuesOf("z0"), await valuesOf("z1")]).toMatchObject([
    { rank: "c0" },
    { rank: "c1" },
  ]);
});
