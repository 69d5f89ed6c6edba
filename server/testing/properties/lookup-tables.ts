// Conditions on a lookup table's columns, on top of the events that the other properties leave.
import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { storeUpload } from "#kernel/uploads/uploads";
import { fits, PAGE_COLUMNS, PAGE_ROWS } from "../behaviour";
import { historyOf, membersOf } from "../population";
import { resultOf } from "../stores";
import type { EventWorkspace } from "./event-workspace";
import { LOOKUP_TESTS } from "./random-events";

const [STARTS] = LOOKUP_TESTS;
const viewed = (...where) => ({ type: "event" as const, event: "view", where });
const onColumn = (column, rest, table = "pages") =>
  viewed({ property: "page", lookup: { table, column }, ...rest });

export function describeLookupTables({ given, population, histories, sizeOfCell }: EventWorkspace) {
  const estimate = (root) => given().api.estimates.count({ rule: { version: 1, root } });
  const size = (root) => membersOf(population, root).length;

  test("each type of a lookup table's column is tested as the interpreter tests it", async () => {
    const nodes = [...LOOKUP_TESTS.map((own) => viewed(own)), viewed(...LOOKUP_TESTS.slice(3, 5))];
    const counts = [];
    for (const node of nodes) counts.push((await estimate(node)).count);
    expect(counts).toEqual(nodes.map(size));
    expect(new Set(counts).size).toBeGreaterThan(4);
    expect((await estimate(onColumn("free", { in: ["No"] }))).count).toBe(counts[5]);
    expect((await estimate(nodes[1])).warnings).toMatchObject([{ code: "lookup.unknownValues" }]);
    expect(await given().api.events.lookupValues({ table: "pages", column: "topic" })).toEqual({
      values: ["Start", "Money"],
    });
    await expect(estimate(onColumn("topic", { in: ["a"] }, "books"))).rejects.toThrow("“books”");
    await expect(estimate(onColumn("added", { gte: 3 }))).rejects.toThrow("cannot be compared");
  });

  test("a table from a file gives what the same rows from a source do", async () => {
    const { writer, admin } = given();
    const bytes = Buffer.from(JSON.stringify(PAGE_ROWS.map(({ added, ...row }) => row)));
    const { id: uploadId } = await storeUpload(writer, "pages.json", Readable.from([bytes]));
    await resultOf(writer, await admin.lookups.import({ uploadId, name: "filed", key: "page" }));
    for (const own of LOOKUP_TESTS.filter(({ lookup }) => lookup.column !== "added")) {
      const filed = viewed({ ...own, lookup: { ...own.lookup, table: "filed" } });
      expect((await estimate(filed)).count, JSON.stringify(own)).toBe(size(viewed(own)));
    }
  });

  test.each([
    ["topic", ["Money", "Start"]],
    ["words", ["-3", "0", "1.5", "20"]],
    ["labels", ["B", "a", "c"]],
  ])("the looked-up column %s ranks and breaks down the events", async (column, values) => {
    const named = { property: "page", lookup: { table: "pages", column } };
    const expected = values.map((value) => {
      const step = viewed({ ...named, in: [value] });
      const own = histories().map((history) => history.filter((each) => fits(each, step)));
      return { value, events: own.flat().length, users: size(step) };
    });
    const byValue = (rows) => rows.toSorted((left, right) => (left.value < right.value ? -1 : 1));
    const { analyses } = given().api;
    const query = { event: "view", ...named };
    const [{ rows }] = (await analyses.topValues(query)).series;
    expect(byValue(rows)).toMatchObject(expected);
    const trend = await analyses.trend({ event: "view", to: { daysAgo: -30 }, breakdown: named });
    expect(byValue(trend.series.map(({ value, total }) => ({ value, ...total })))).toMatchObject(
      expected,
    );
    const [{ value, users }] = expected;
    expect(await sizeOfCell({ type: "topValues", query, value })).toBe(users);
  });

  test("a changed lookup table shows at once, and one that is in use cannot be lost unnoticed", async () => {
    const { writer, api, admin, lookups } = given();
    const root = { ...viewed(STARTS), id: "cached" };
    await admin.audiences.save({ name: "starters", rule: { version: 1, root } });
    const definition = { event: "view", where: [STARTS], aggregate: "count" };
    await resultOf(writer, await admin.behaviours.create({ key: "starts", definition }));
    async function check() {
      const members = membersOf(population, root);
      expect((await estimate(root)).count).toBe(members.length);
      await resultOf(writer, await admin.behaviours.refresh({ key: "starts" }));
      expect((await estimate({ type: "range", tag: "starts", gte: 2 })).count).toBe(
        size({ ...root, gte: 2 }),
      );
      const query = { event: "view", where: [STARTS], property: "page" };
      const [{ rows }] = (await api.analyses.topValues(query)).series;
      expect(rows.reduce((total, { events }) => total + events, 0)).toBe(
        [...population.values()].flatMap(historyOf).filter((each) => fits(each, root)).length,
      );
      return members;
    }
    const before = await check();
    PAGE_ROWS[1].topic = "start";
    const [id] = membersOf(population, root).filter((own) => !before.includes(own));
    const isIn = async () => (await api.memberships.check({ id, audience: "starters" })).member;
    expect(await isIn()).toBe(false);
    await lookups.load("pages", PAGE_COLUMNS, PAGE_ROWS);
    await check();
    expect(await isIn()).toBe(true);

    await expect(admin.sources.delete({ source: "pages" })).rejects.toThrow(/“starters”.*“starts”/);
    await lookups.load("pages", "page String", PAGE_ROWS);
    await expect(estimate(root)).rejects.toThrow("has no column “topic”");
    await expect(
      resultOf(writer, await admin.behaviours.refresh({ key: "starts" })),
    ).rejects.toMatchObject({ code: "lookup.unknownColumn" });
    await lookups.load("pages", PAGE_COLUMNS, PAGE_ROWS);
    await check();
  });
}
