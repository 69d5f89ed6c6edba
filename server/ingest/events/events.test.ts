import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { assignmentsTable } from "#platform/warehouse/schema";
import { sql } from "#platform/warehouse/sql";
import { startCorral } from "#testing/bin";
import { useDirectories } from "#testing/directory";
import { workbookOf } from "#testing/files";
import { packageLines } from "#testing/packages";
import { advanceWhenFree } from "#testing/scheduler";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv, resultOf } from "#testing/stores";
import { bundleCli } from "../../launcher/bundle.mjs";
import { planBehaviour } from "../behaviours/select";

const directory = useDirectories()();
const DAY_MS = 86_400_000;
let server;
let stores;
let api;

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 4 });
  ({ stores, trpc: api } = server);
});
afterAll(() => server.close());

const count = async (root) =>
  (await api.estimates.count.query({ rule: { version: 1, root } })).count;
const eventsOf = async (id, event) => (await api.events.ofUser.query({ id, event })).events;
const load = (rows, options) => importEventsCsv(stores, stringify(rows), options);
const fromNow = (days) => new Date(Date.now() + days * DAY_MS).toISOString();

test("every form of a time gives its moment, and the rest are rejected", async () => {
  const moments = {
    "2024-03-05T06:07:08Z": "2024-03-05T06:07:08.000Z",
    "2024-03-05T06:07:08.123456-05:00": "2024-03-05T11:07:08.123Z",
    "2024-03-05 06:07:08 +0530": "2024-03-05T00:37:08.000Z",
    "2024-03-05T06:07Z": "2024-03-05T06:07:00.000Z",
    "2024-03-05 14:07:08": "2024-03-05T13:07:08.000Z",
    "2024-07-05 14:07:08": "2024-07-05T12:07:08.000Z",
    "2024/3/5 9:07": "2024-03-05T08:07:00.000Z",
    "2024年3月5日 下午2:07:08": "2024-03-05T13:07:08.000Z",
    "25/03/2024 12:07 AM": "2024-03-24T23:07:00.000Z",
    "05/03/2024 2:07 pm": "2024-03-05T13:07:00.000Z",
    "2024-03-05": "2024-03-04T23:00:00.000Z",
    1709618828: "2024-03-05T06:07:08.000Z",
    1709618828.25: "2024-03-05T06:07:08.250Z",
    1709618828123: "2024-03-05T06:07:08.123Z",
    20240305: "2024-03-04T23:00:00.000Z",
    2024030514: "2024-03-05T13:00:00.000Z",
    202403051407: "2024-03-05T13:07:00.000Z",
    20240305140708: "2024-03-05T13:07:08.000Z",
    "20240305T140708Z": "2024-03-05T14:07:08.000Z",
    45356.75: "2024-03-05T17:00:00.000Z",
  };
  const wrong = [
    "",
    "soon",
    "2024-02-30 10:00:00",
    "2024-02-30",
    "2024-03-05 25:00",
    "1.70962E+12",
    "7",
  ];
  const rows = [...Object.keys(moments), ...wrong].map((time) => ["clock", time, `at ${time}`]);
  const result = await load([["id", "time", "given"], ...rows], {
    eventName: "tick",
    timeZone: "Europe/Berlin",
  });

  const stored = (await eventsOf("clock")).map(({ properties, time }) => [
    properties.given.slice(3),
    time,
  ]);
  expect(Object.fromEntries(stored)).toEqual(moments);
  expect(result.rejected).toBe(wrong.length);
});

test("a time that could be either of two is not guessed", async () => {
  const rows = (time) => [
    ["id", "time"],
    ["vague", time],
  ];
  await expect(load(rows("03/04/2024 10:00"), { eventName: "tick" })).rejects.toMatchObject({
    code: "import.ambiguousDate",
  });
  await load(rows("03/04/2024 10:00"), { eventName: "tick", dateOrder: "mdy" });
  expect(await eventsOf("vague")).toMatchObject([{ time: "2024-03-04T10:00:00.000Z" }]);
});

test("a workbook's date cells are local times", async () => {
  const text = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
  const workbook = workbookOf({
    sheetData: `<row>${text("id")}${text("time")}</row><row>${text("sheet")}<c s="1"><v>45356.588287037</v></c></row>`,
    styleSheet: '<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs>',
  });
  await importEventsCsv(stores, workbook, { eventName: "tick", timeZone: "Asia/Shanghai" });
  expect(await eventsOf("sheet")).toMatchObject([{ time: "2024-03-05T06:07:08.000Z" }]);
});

test("equal rows are separate events, a file again adds nothing, and a file can be removed", async () => {
  const header = ["id", "time", "event", "price"];
  const row = ["twin", "2024-03-05", "buy", "1,200.50"];
  const spent = (amount) =>
    count({
      type: "event",
      event: "buy",
      measure: { sum: "price" },
      gte: amount,
      lte: amount,
      id: "cached",
    });

  expect(await load([header, row, row])).toMatchObject({ events: 2, duplicates: 0 });
  expect(await load([header, row, row])).toMatchObject({ events: 0, duplicates: 2 });
  expect(await load([header, row, row, row])).toMatchObject({ events: 1, duplicates: 2 });
  expect(await load([header, row], { append: true })).toMatchObject({ events: 1 });
  expect(await spent(4802)).toBe(1);

  const { imports } = await api.events.imports.query();
  const { id } = imports.find(({ events }) => events === 2);
  await api.events.removeImport.mutate({ id });
  expect([await spent(4802), await spent(2401)]).toEqual([0, 1]);
  await expect(api.events.removeImport.mutate({ id })).rejects.toThrow(/no/i);
  expect(await load([header, row, row, row])).toMatchObject({ events: 1, duplicates: 2 });
});

test("two users whose IDs have the same hash each keep their own events", async () => {
  const ids = ["f4622045177c315931022d214ba28eee", "55788a668c419c60b4c6007669b6aef1"];
  const same = sql`SELECT xxh3(${ids[0]}) = xxh3(${ids[1]}) AS isSame`;
  expect(await stores.warehouse.home.row(same)).toEqual({ isSame: 1 });
  await load([["id", "time", "owner"], ...ids.map((id) => [id, "2024-03-05", id])], {
    eventName: "tick",
  });
  for (const id of ids) expect(await eventsOf(id)).toMatchObject([{ properties: { owner: id } }]);
});

test("names and properties are stored composed, and a row without a usable name is rejected", async () => {
  const names = ["Cafe\u0301", " CAFÉ ", "NULL", " ", "x".repeat(201)];
  const rows = names.map((name) => ["barista", "2024-03-05", name, "cre\u0300me"]);
  const { events, warnings } = await load([["id", "time", "event", "drink"], ...rows]);
  expect(events).toBe(2);
  expect(warnings.map(({ params }) => [params.problem, params.rows])).toEqual([
    ["noEvent", 2],
    ["longEvent", 1],
  ]);
  const stored = { event: "Café", properties: { drink: "crème" } };
  expect(await eventsOf("barista")).toMatchObject([stored, stored]);
});

test("a bound on a day warns of values that are written another way", async () => {
  const rows = [
    ["id", "time", "paid", "shipped"],
    ["sender", "2024-03-25", "2024-03-26", "27/03/2024"],
    ["sender", "2024-03-25", "", ""],
  ];
  await load(rows, { eventName: "parcel" });
  const since = (property) => {
    const root = { type: "event", event: "parcel", where: [{ property, gte: "2024-03-01" }] };
    return api.estimates.count.query({ rule: { version: 1, root } });
  };
  expect(await since("paid")).toMatchObject({ count: 1, warnings: [] });
  expect(await since("shipped")).toMatchObject({
    count: 0,
    warnings: [{ code: "event.notAllDays" }],
  });
});

test("a period that does not begin before it ends counts nobody, with a warning", async () => {
  await load(
    [
      ["id", "time"],
      ["guest", fromNow(-5)],
    ],
    { eventName: "stay" },
  );
  const during = (from, to) => {
    const root = { type: "event", event: "stay", from, to, id: "it" };
    return api.estimates.count.query({ rule: { version: 1, root } });
  };
  const day = (days) => fromNow(days).slice(0, 10);
  for (const spell of [day, fromNow, (days) => ({ daysAgo: -days })]) {
    const [before, within, after] = [-8, -5, -2].map((days) => spell(days));
    expect(await during(before, after)).toMatchObject({ count: 1, warnings: [] });
    const empty = { count: 0, warnings: [{ code: "event.emptyPeriod", node: "it" }] };
    expect(await during(after, before)).toMatchObject(empty);
    expect(await during(within, within)).toMatchObject(empty);
  }
});

test("a behaviour tag's other aggregates pass over events that lack the property", async () => {
  const rows = [
    ["id", "time", "stars"],
    ...[5, "", 1, 1, ""].map((stars, place) => ["critic", fromNow(place - 9), stars]),
  ];
  await load(rows, { eventName: "rate" });
  const expected = { average: "2.3333", min: "1", max: "5", latest: "1", distinct: "2" };
  for (const [aggregate, value] of Object.entries(expected)) {
    const [key, definition] = [
      `${aggregate} stars`,
      { event: "rate", aggregate, property: "stars" },
    ];
    await resultOf(stores, await api.behaviours.create.mutate({ key, definition, cron: null }));
    expect(await count({ type: "tag", tag: key, in: [value] }), aggregate).toBe(1);
  }
});

test("a scheduled refresh takes in late events, and is passed over while nothing changes", async () => {
  const visit = (id, days) =>
    load(
      [
        ["id", "time"],
        [id, fromNow(days)],
      ],
      { eventName: "visit" },
    );
  const regulars = () => count({ type: "range", tag: "visits", gte: 2 });
  await visit("regular", -1);
  const definition = { event: "visit", aggregate: "count" };
  await resultOf(stores, await api.behaviours.create.mutate({ key: "visits", definition }));
  expect(await advanceWhenFree(stores, new Date(fromNow(1)))).toEqual([]);

  await visit("regular", -20);
  expect(await regulars()).toBe(0);
  expect(await advanceWhenFree(stores, new Date(fromNow(1 - 1 / 12)))).toEqual([]);
  const [jobId] = await advanceWhenFree(stores, new Date(fromNow(2)));
  await resultOf(stores, { jobId });
  expect(await regulars()).toBe(1);
});

test("lift counts an event only within the days after entry", async () => {
  const ids = Array.from({ length: 40 }, (_, index) => `mailed${index}`);
  await importCsv(stores, `id,list\n${ids.map((id) => `${id},spring`).join("\n")}`);
  await api.audiences.save.mutate({
    name: "List",
    rule: { version: 1, root: { type: "has", tag: "list" } },
  });
  const arms = [
    { name: "Mail", percent: 60 },
    { name: "Holdout", percent: 40, holdout: true },
  ];
  await resultOf(
    stores,
    await api.deliveries.create.mutate({ name: "Spring", audience: "List", arms, seed: "1" }),
  );
  // The users entered ten days ago, so an order after 12 days lies in the future.
  const { assignmentsId } = await stores.db.delivery.findFirstOrThrow({
    where: { name: "Spring" },
  });
  await stores.warehouse.runOnEveryShard(
    sql`ALTER TABLE ${assignmentsTable(assignmentsId)} UPDATE entered = entered - INTERVAL 10 DAY WHERE 1 SETTINGS mutations_sync = 1`,
  );
  const daysOf = (id) => [-0.01, 0.01, 6.9, 7.1, 1, 12][ids.indexOf(id) % 6];
  const shopOf = (id) => (daysOf(id) === 1 ? "outlet" : "main");
  await load(
    [["id", "time", "shop"], ...ids.map((id) => [id, fromNow(daysOf(id) - 10), shopOf(id)])],
    {
      eventName: "order",
    },
  );

  const { lines: mailed } = await packageLines(stores, { audience: "Spring · Mail" });
  const tally = (group) => ({
    size: group.length,
    converted: group.filter((id) => [0.01, 6.9].includes(daysOf(id))).length,
  });
  const where = [{ property: "shop", in: ["main"] }];
  const outcome = { type: "event", event: "order", where, withinDays: 7 };
  const lift = await api.lift.measure.query({ delivery: "Spring", outcome });
  expect(lift).toMatchObject({
    treatment: tally(mailed),
    control: tally(ids.filter((id) => !mailed.includes(id))),
  });
  const open = await api.lift.measure.query({
    delivery: "Spring",
    outcome: { ...outcome, withinDays: 30 },
  });
  expect(open.treatment.converted + open.control.converted).toBe(
    ids.filter((id) => [0.01, 6.9, 7.1].includes(daysOf(id))).length,
  );
  expect(open.warnings).toContainEqual(expect.objectContaining({ code: "lift.stillOpen" }));
});

test("an event that is dated ahead enters a rolling window, and its tag, when its time comes", async () => {
  await load(
    [
      ["id", "time"],
      ["early", fromNow(-1)],
      ["ahead", fromNow(0.05)],
    ],
    { eventName: "booking" },
  );
  const root = { type: "event", event: "booking", from: { daysAgo: 7 }, id: "cached" };
  const definition = { event: "booking", aggregate: "count", windows: ["7d"], by: [] };
  const booked = async () =>
    (await api.estimates.count.query({ rule: { version: 1, root } })).count;
  const catalog = await stores.catalog.read();
  const nextEvent = async () =>
    (await planBehaviour(stores.warehouse, catalog, definition).readStamp())[3][1];
  expect([await booked(), await nextEvent()]).toEqual([1, expect.any(Number)]);
  vi.setSystemTime(fromNow(0.06));
  onTestFinished(() => vi.useRealTimers());
  expect([await booked(), await nextEvent()]).toEqual([2, null]);
});

test("events that ended years ago are followed as far as the limit allows", async () => {
  const rows = [
    ["first", "2015-01-05"],
    ["second", "2015-01-05"],
    ["first", "2015-01-12"],
    ["third", "2015-01-12"],
  ];
  await load([["id", "time"], ...rows], { eventName: "old visit" });
  const visit = { event: "old visit" };
  const { series, warnings } = await api.analyses.retention.query({ start: visit, return: visit });
  expect(series[0].cohorts.slice(0, 2).map(({ returned }) => returned.slice(0, 3))).toEqual([
    [2, 1, 0],
    [1, 0, 0],
  ]);
  expect(warnings).toMatchObject([{ code: "analysis.quietSince" }]);
  expect((await api.analyses.trend.query(visit)).periods).toHaveLength(400);
});

test("a cell of a breakdown is saved only together with its value", async () => {
  const save = async (name, breakdown, series) => {
    const query = { steps: [{ event: "order" }], within: "1d", breakdown };
    const cell = { type: "funnel", query, step: 1 };
    return (await resultOf(stores, await api.analyses.saveCell.mutate({ name, cell, series })))
      .count;
  };
  expect(await save("Outlet", { property: "shop" }, { value: "outlet" })).toBe(6);
  await expect(save("Wider", { property: "shop" }, {})).rejects.toThrow(/no such/i);
  await expect(save("Wider", { tag: "list" }, {})).rejects.toThrow(/no such/i);
  // No order has this property, so the analysis shows one series, without a value.
  expect(await save("Whole", { property: "colour" }, {})).toBe(40);
});

test("the command line imports events and tags with dimensions, and reads them back", async () => {
  await bundleCli();
  async function corral(...args) {
    const env = { CORRAL_URL: server.url, CORRAL_API_KEY: server.adminKey };
    const { code, stdout, stderr } = await startCorral([...args, "--json"], env).ended;
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }
  function file(...lines) {
    writeFileSync(join(directory, "file.csv"), lines.join("\n"));
    return join(directory, "file.csv");
  }
  const events = file(
    "who;when;what",
    "a;2024-03-05 08:00;look",
    "a;2024-03-05 08:20;pay",
    "b;2024-03-05 08:00;look",
    "b;2024-03-05 09:00;pay",
    "c;;look",
  );
  const columns = ["--id", "who", "--time", "when", "--event", "what"];
  expect(
    await corral("import", "events", events, ...columns, "--timezone", "Asia/Shanghai"),
  ).toMatchObject({ rows: 5, users: 2, rejected: 1 });
  expect(await eventsOf("a", "look")).toMatchObject([{ time: "2024-03-05T00:00:00.000Z" }]);
  expect((await corral("funnel", "look", "pay", "--within", "30m")).steps).toMatchObject([
    { event: "look", users: 2 },
    { event: "pay", users: 1 },
  ]);

  const tags = file("id,tag,page,span,n", "a,seen,/,3d,4", "b,seen,/,3d,4", "b,seen,/,7d,9");
  await corral(
    "import",
    "users",
    tags,
    "--id",
    "id",
    "--tag-column",
    "tag",
    "--value-column",
    "n",
    "--dimension",
    "page",
    "--dimension",
    "span",
  );
  const { values } = await corral(
    "tags",
    "seen",
    "--dimension",
    "span=3d",
    "--dimension",
    "Page=/",
  );
  expect(values).toEqual([{ value: "4", count: 2 }]);
});
