import { afterAll, beforeAll, expect, test } from "vitest";
import { startDeployment } from "#testing/deployment";
import {
  createTable,
  expectPeople,
  LONG,
  longRows,
  people,
  registerAndLoad,
  TAGS,
  WIDE,
} from "#testing/warehouse-tables";
import { listKeys, previewTable } from "./browse";

let deployment;
let stores;

beforeAll(async () => {
  deployment = await startDeployment();
  stores = await deployment.openInstance();
});
afterAll(async () => {
  await stores?.close();
  await deployment.stop();
});

const wideTags = (prefix) =>
  TAGS.map((column) => ({ type: "column", column, tag: prefix + column }));

/** Deals the rows out in turn, so that one user's are on both shards. */
async function spread(table, definition, rows) {
  for (const [position, shard] of stores.warehouse.shards.entries()) {
    await createTable(
      shard,
      table,
      definition,
      rows.filter((_, index) => index % 2 === position),
    );
  }
}

test("a table with a part on each shard is read from all of them", async () => {
  await spread("dw.traits", LONG, longRows);
  const tags = [{ type: "long", column: "tag", valueColumn: "value", prefix: "parts " }];
  await registerAndLoad(stores, "dw.traits", { tags }, { rowsPerChunk: 1000 });
  await expectPeople(stores, "parts ");

  const name = { database: "dw", table: "traits" };
  expect((await previewTable(stores, name)).rows).toHaveLength(20);
  expect(await listKeys(stores, { ...name, column: "tag" })).toEqual({ keys: TAGS.toSorted() });
});

test("a Distributed table is read through the first shard", async () => {
  await spread("dw.people_local", WIDE, people);
  const distributed = `AS dw.people_local ENGINE = Distributed(${deployment.cluster.name}, dw, people_local)`;
  for (const shard of stores.warehouse.shards) await createTable(shard, "dw.people", distributed);
  await registerAndLoad(stores, "dw.people", { tags: wideTags("spread ") }, { rowsPerChunk: 200 });
  await expectPeople(stores, "spread ");
});

test("a table that each shard has a copy of counts once", async () => {
  const day = (date) => people.map((person) => ({ ...person, day: date }));
  const older = day("2024-01-01").map((person) => ({ ...person, city: "Old" }));
  for (const shard of stores.warehouse.shards) {
    await createTable(shard, "dw.copied", WIDE.replace("(id", "(day Date, id"), [
      ...older,
      ...day("2024-01-02"),
    ]);
  }
  await registerAndLoad(stores, "dw.copied", { tags: wideTags("copied ") }, { latest: "day" });
  await expectPeople(stores, "copied ");
});
