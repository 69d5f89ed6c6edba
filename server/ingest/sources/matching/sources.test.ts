// Sources that name their users by address, while the rows and the addresses both change.
import { afterAll, beforeAll, expect, test } from "vitest";
import { copyOf, copyTable } from "#platform/warehouse/copy-table";
import { sql } from "#platform/warehouse/sql";
import { byEmail, csv, membersOf, setAddresses, unmatchedRowsOf } from "#testing/matching";
import { columns, day, is, startWithWarehouse } from "#testing/query-sources";
import { importCsv, resultOf } from "#testing/stores";

const { server, origin, close, create, edit, load } = await startWithWarehouse();
const { stores, trpc: api } = server;
afterAll(close);

const having = (tag, ...values) => membersOf(stores, is(tag, ...values));
const doers = (event, gte = 1) => membersOf(stores, { type: "event", event, gte });
const users = (...tags) => ({ type: "users", ...byEmail(), tags: columns(...tags) });

function fill(table, ...rows) {
  const values = rows.map((row) => `('${row.split(",").join("','")}')`);
  return origin.run(`TRUNCATE TABLE ${table}`, `INSERT INTO ${table} VALUES ${values.join()}`);
}

async function storedText(name) {
  const copy = copyOf(await stores.db.source.findFirstOrThrow({ where: { name } }));
  const read = (table) => stores.warehouse.home.rows(sql`SELECT * FROM ${copyTable(table)}`);
  return JSON.stringify([await read(copy), await read(copy.links)]);
}

beforeAll(async () => {
  for (const table of ["whole", "adding", "answers", "joiners"])
    await origin.run(`CREATE TABLE ${table} (mail String, ${table}_value String) ENGINE = Memory`);
  await origin.run("CREATE TABLE visits (mail String, n String) ENGINE = Memory");
});

// The second has a window and a key, so its later loads publish only what has changed.
test.each([
  ["whole", "SELECT * FROM whole", {}],
  ["adding", "SELECT * FROM adding WHERE {{day}} IS NOT NULL", { key: ["mail"] }],
])("the rows of “%s” follow their addresses from user to user", async (name, query, rest) => {
  const tag = `${name}_value`;
  const [a, b, c, d] = ["a", "b", "c", "d"].map((letter) => `${name}-${letter}`);
  const mail = (number) => `${name}${number}@example.com`;
  const values = async () => [
    await having(tag, "x"),
    await having(tag, "y"),
    await having(tag, "z"),
  ];
  await setAddresses(stores, { [a]: mail(1), [b]: mail(2) });
  await fill(name, `${mail(1)},x`, `${mail(2)},y`, `${mail(3)},z`);
  await create(name, query, users(tag), rest);
  const first = await load(name);
  expect(first).toMatchObject({ rows: 3, matched: 2, unmatched: 1, ambiguous: 0, newUsers: 0 });
  expect((await unmatchedRowsOf(server, first.jobId))[1].slice(2)).toEqual([mail(3), "z"]);

  // One user comes for a row, and one gives up their address.
  await setAddresses(stores, { [c]: mail(3), [a]: mail(9) });
  await fill(name, `${mail(1)},y`, `${mail(2)},y`, `${mail(3)},z`);
  await load(name);
  expect(await values()).toEqual([[], [a, b], [c]]);

  // An address passes to somebody else, and another comes to be shared.
  await setAddresses(stores, { [d]: `${mail(1)}|${mail(3)}` });
  await fill(name, `${mail(1)},y`, `${mail(2)},y`, `${mail(3)},x`);
  expect(await load(name)).toMatchObject({ ambiguous: 1 });
  expect(await values()).toEqual([[], [b, d], [c]]);

  // The erased user's row goes, and does not come back.
  const { purgeJobId } = await resultOf(stores, await api.privacy.erase.mutate({ ids: [b] }));
  await resultOf(stores, { jobId: purgeJobId });
  for (const text of [mail(2), b]) expect(await storedText(name)).not.toContain(text);
  await load(name);
  expect(await storedText(name)).not.toContain(mail(2));
});

test("a deleted row clears the user whom it last matched", async () => {
  await setAddresses(stores, { "whole-c": "other@example.com" });
  await fill("whole", "whole1@example.com,y");
  await load("whole");
  expect(await membersOf(stores, { type: "has", tag: "whole_value" })).toEqual(["whole-d"]);
});

test("an edit from IDs to addresses and back clears those who are left behind", async () => {
  await setAddresses(stores, { p: "p@example.com", q: "q@example.com" });
  const mapping = { ...users("joiners_value"), match: undefined };
  await fill("joiners", "p,x");
  const source = await create("joiners", "SELECT * FROM joiners", mapping);
  await load("joiners");
  await fill("joiners", "q@example.com,x", "fresh@example.com,y");
  await edit(source, { mapping: { ...mapping, ...byEmail(true) } });
  expect(await load("joiners")).toMatchObject({ matched: 1, created: 1, newUsers: 1 });
  expect(await load("joiners")).toMatchObject({ matched: 2, newUsers: 0 });
  expect(await having("joiners_value", "x")).toEqual(["q"]);

  await fill("joiners", "p,x");
  await edit(source, { mapping });
  await load("joiners");
  expect(await membersOf(stores, { type: "has", tag: "joiners_value" })).toEqual(["p"]);
});

test("an opt-out holds through rows that disagree, a shared address and one that has moved", async () => {
  const ids = ["two", "his", "hers", "moved", "heir", "fine"];
  await importCsv(stores, csv("id,answers_value", ...ids.map((id) => [id, "in"])));
  const root = { type: "not", child: is("answers_value", "out") };
  await api.presets.setConsent.mutate({ key: "meta", rule: { version: 1, root } });
  await setAddresses(stores, {
    two: "1@two.example|2@two.example",
    his: "we@x.example",
    hers: "we@x.example",
    moved: "old@x.example",
    fine: "fine@x.example",
  });
  await fill(
    "answers",
    "1@two.example,out",
    "2@two.example,in",
    "we@x.example,out",
    "we@x.example,in",
    "old@x.example,out",
    "fine@x.example,in",
  );
  await create("answers", "SELECT * FROM answers", users("answers_value"));
  const { warnings } = await load("answers");
  expect(warnings.map(({ code }) => code)).toContain("match.conflicting");
  expect(await having("answers_value", "out")).toEqual(["hers", "his", "moved", "two"]);

  await setAddresses(stores, { moved: "new@x.example", heir: "old@x.example" });
  await load("answers");
  expect(await having("answers_value", "out")).toEqual(["heir", "hers", "his", "moved", "two"]);
});

test("events count once, for whoever has their address", async () => {
  await setAddresses(stores, { v: "v@example.com" });
  await fill("visits", "v@example.com,1", "w@example.com,2");
  const query = `SELECT *, toDate('${day(-5)}') AS at FROM visits WHERE {{day}} IS NOT NULL`;
  await create(
    "visits",
    query,
    { type: "events", ...byEmail(), time: "at", eventName: "visit" },
    { key: ["n"] },
  );
  expect(await load("visits")).toMatchObject({ matched: 1, unmatched: 1, events: 1 });

  await setAddresses(stores, { w: "w@example.com", v: "v@new.example" });
  await fill("visits", "v@example.com,1", "w@example.com,2", "v@example.com,3");
  expect(await load("visits")).toMatchObject({ events: 2 });
  expect([await doers("visit"), await doers("visit", 2), await doers("visit", 3)]).toEqual([
    ["v", "w"],
    ["v"],
    [],
  ]);

  await setAddresses(stores, { w: "w@new.example", x: "w@example.com" });
  await load("visits");
  expect([await doers("visit"), await doers("visit", 3)]).toEqual([["v", "x"], []]);
});
