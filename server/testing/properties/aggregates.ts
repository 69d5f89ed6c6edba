// Behaviour tags value by value, and the RFM, formulas and metrics' tags that are built on events.
import { countBy } from "es-toolkit";
import { expect, test } from "vitest";
import { type Action, DAY_MS, dayOf, fits, isoOf, PAGE_ROWS, sumOf, TODAY } from "../behaviour";
import { expectedRfm, foundRfm } from "../rfm";
import { resultOf } from "../stores";
import type { EventWorkspace } from "./event-workspace";

const daysAgo = ({ time }: Action) => TODAY - dayOf(time);
const past = (history: Action[], event: string) =>
  history.filter((each) => fits(each, { event }) && each.time < Date.now());
const amountsOf = (actions: Action[]) =>
  actions
    .flatMap(({ properties }) => (properties.amount as number) ?? [])
    .sort((left, right) => left - right);
const rowOf = ({ properties: { page } }: Action) =>
  page &&
  PAGE_ROWS.find((row) => String(row.page).trim().toLowerCase() === String(page).toLowerCase());

function percentileOf(amounts: number[], percent: number) {
  const place = ((amounts.length - 1) * percent) / 100;
  const [low, high] = [amounts[Math.floor(place)], amounts[Math.ceil(place)]];
  return amounts.length > 0 ? Number((low + (high - low) * (place % 1)).toFixed(6)) : undefined;
}

export function describeAggregates({ given, population, count, histories }: EventWorkspace) {
  const define = async (key, definition) =>
    resultOf(
      given().writer,
      await given().admin.behaviours.create({ key, definition, cron: null }),
    );

  /** `of` gives a user's value, or nothing. */
  async function expectValues(key, of: (history: Action[]) => unknown, dimensions?: string[]) {
    const { values } = await given().admin.tags.values({ key, dimensions, limit: 5000 });
    const expected = histories().flatMap((history) => of(history) ?? []);
    expect(expected.length, key).toBeGreaterThan(0);
    expect(
      Object.fromEntries(values.map(({ value, count }) => [value.toLowerCase(), count])),
      key,
    ).toEqual(countBy(expected, (value) => String(value).toLowerCase()));
  }

  test("firsts, dates, percentiles and gaps are what the events say", async () => {
    await define("first page", { event: "view", aggregate: "first", property: "page" });
    await expectValues("first page", (history) => {
      const views = history.filter((each) => fits(each, { event: "view" }) && each.properties.page);
      const earliest = views.filter(({ time }) => views.every((other) => other.time >= time));
      return earliest
        .map(({ properties }) => String(properties.page).toLowerCase())
        .sort()
        .at(-1);
    });
    const daysOf = (history) =>
      past(history, "view")
        .map(({ time }) => isoOf(dayOf(time)))
        .sort();
    await define("began", { event: "view", aggregate: "firstDate" });
    await expectValues("began", (history) => daysOf(history)[0]);
    await define("ended", {
      event: "view",
      aggregate: "lastDate",
      windows: ["30d-2d", "this_year"],
    });
    const isIn = (day) => day >= isoOf(TODAY - 30) && day < isoOf(TODAY - 2);
    await expectValues("ended", (history) => daysOf(history).findLast(isIn), ["30d-2d"]);
    const ended = {
      type: "range",
      tag: "ended",
      dimensions: { window: "30d-2d" },
      lt: { daysAgo: 5 },
    };
    expect(await count(ended)).toBe(
      histories().filter((history) => daysOf(history).findLast(isIn) < isoOf(TODAY - 5)).length,
    );

    for (const [aggregate, percentile] of [["median"], ["percentile", 85]] as const) {
      await define(aggregate, { event: "view", aggregate, property: "amount", percentile });
      await expectValues(aggregate, (history) =>
        percentileOf(
          amountsOf(history.filter((each) => fits(each, { event: "view" }))),
          percentile ?? 50,
        ),
      );
    }
    await define("gap", { event: "view", aggregate: "meanGap" });
    await expectValues("gap", (history) => {
      const times = [...new Set(past(history, "view").map(({ time }) => time))].sort();
      const mean = (times.at(-1) - times[0]) / (times.length - 1);
      return times.length > 1 ? Math.round(mean / (DAY_MS / 10_000)) / 10_000 : undefined;
    });
  });

  test("a looked-up column is a behaviour tag's property or dimension", async () => {
    const column = (name) => ({ property: "page", lookup: { table: "pages", column: name } });
    const viewsOf = (history) => history.filter((each) => fits(each, { event: "view" }));
    await define("read", {
      event: "view",
      aggregate: "sum",
      ...column("words"),
      by: [column("topic")],
    });
    await expectValues(
      "read",
      (history) => {
        const rows = viewsOf(history)
          .map(rowOf)
          .filter((row) => /start/i.test(row?.topic));
        return rows.length > 0 ? rows.reduce((total, { words }) => total + words, 0) : undefined;
      },
      ["start"],
    );
    await define("labels", { event: "view", aggregate: "distinct", ...column("labels") });
    await expectValues(
      "labels",
      (history) =>
        new Set(
          viewsOf(history)
            .flatMap((each) => rowOf(each)?.labels ?? [])
            .map((own) => own.toLowerCase()),
        ).size,
    );
    for (const key of ["read", "labels"]) await given().admin.tags.delete({ key });
  });

  test("a formula compares a window with the one before it, and with a metric's tag", async () => {
    const { admin, writer } = given();
    await define("paid", {
      event: "view",
      aggregate: "sum",
      property: "amount",
      windows: ["2d", "20d-2d"],
    });
    const query = "SELECT user, count() AS carts FROM events WHERE event = 'cart' GROUP BY user";
    await resultOf(
      writer,
      await admin.metrics.create({ name: "Carts", query, key: "user", perUser: true, cron: null }),
    );
    await resultOf(
      writer,
      await admin.metricTags.create({
        key: "carts",
        definition: { metric: "Carts", column: "carts" },
      }),
    );
    const expression = "if(paid['2d'] / paid['20d-2d'] <= 0.5, carts, -1)";
    await resultOf(
      writer,
      await admin.formulas.create({ key: "halved", definition: { expression } }),
    );
    await expectValues("halved", (history) => {
      const [lately, before] = [
        [0, 2],
        [3, 20],
      ].map(([least, most]) =>
        sumOf(
          past(history, "view").filter((each) => daysAgo(each) >= least && daysAgo(each) <= most),
          "amount",
        ),
      );
      if (before === 0) return undefined;
      return lately / before <= 0.5
        ? history.filter((each) => fits(each, { event: "cart" })).length || undefined
        : -1;
    });

    const { withValue, users } = await admin.formulas.preview({ definition: { expression } });
    expect(withValue).toBe(await count({ type: "has", tag: "halved" }));
    expect(users.filter(({ id }) => population.has(id))).toHaveLength(7);

    const trial = { definition: { expression: "paid['3d']" } };
    await expect(admin.formulas.preview(trial)).rejects.toThrow("has no window “3d”");
    const definition = { event: "view", aggregate: "count" as const, windows: ["2d", "9d"] };
    await expect(
      admin.behaviours.update({ key: "paid", definition, confirm: true }),
    ).rejects.toThrow("“20d-2d”");
  });

  test("RFM's cells and tiers have the users whom the scores put there, and open as them", async () => {
    const { admin, writer } = given();
    const rfm = { key: "rfm", event: "view", amount: "amount", window: "30d", cron: null };
    await expect(admin.rfm.create({ ...rfm, amount: "price" })).rejects.toThrow("“price”");
    for (const jobId of (await admin.rfm.create(rfm)).jobIds) await resultOf(writer, { jobId });
    const buyers = histories()
      .map((history) => past(history, "view").filter((each) => daysAgo(each) <= 30))
      .filter((orders) => orders.length > 0)
      .map((orders) => ({
        day: -Math.min(...orders.map(daysAgo)),
        orders: orders.length,
        spend: sumOf(orders, "amount"),
      }));
    expect(foundRfm(await admin.rfm.grid({ key: "rfm" }))).toEqual(expectedRfm(buyers));
    const grid = await admin.rfm.grid({ key: "rfm", leastMonetary: 4 });
    expect(foundRfm(grid)).toEqual(expectedRfm(buyers, 4));
    for (const groups of [grid.cells, grid.tiers]) {
      const { rule, count: users } = groups.findLast((group) => group.count > 0);
      expect((await admin.estimates.count({ rule })).count).toBe(users);
    }
    const { values } = await admin.tags.values({ key: "rfm" });
    const listed = values.map(({ value }) => value);
    expect(listed).toEqual(
      grid.tiers.map(({ value }) => value).filter((value) => listed.includes(value)),
    );
  });
}
