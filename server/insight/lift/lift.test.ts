import { setTimeout } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { array, sql } from "#platform/warehouse/sql";
import { packageLines } from "#testing/packages";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";

// 56 of 70 against 48 of 80 is the first example of Newcombe (1998), Statistics in Medicine 17, 873.
const users = Array.from({ length: 150 }, (_, index) => ({
  id: `u${index}`,
  side: index < 70 ? "mailed" : "not mailed",
  bought: index < 56 || (index >= 70 && index < 118) ? "yes" : "no",
  city: ["Oslo", "Lima", ""][index % 3],
  spend: index % 4 === 0 ? "" : ((index * 37) % 101) + (index < 70 ? 12.5 : 0),
  serial: 1e12 + ((index * 7) % 11),
}));
const rule = (tag, value) => ({ version: 1, root: { type: "tag", tag, in: [value] } });
const BOUGHT = { type: "rule", rule: rule("bought", "yes") };
const SIDES = { treatment: "mailed", control: "not mailed" };
const tally = (group) => ({
  size: group.length,
  converted: group.filter(({ bought }) => bought === "yes").length,
});
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
let server;
let api;

beforeAll(async () => {
  server = await startTestServer({ bucketShift: 6 });
  api = server.trpc;
  const lines = [Object.keys(users[0]), ...users.map(Object.values)];
  await importCsv(server.stores, lines.join("\n"), {
    kinds: [{ column: "serial", kind: "number" }],
  });
  for (const name of Object.values(SIDES)) {
    await api.audiences.save.mutate({ name, rule: rule("side", name) });
  }
  await api.audiences.save.mutate({
    name: "Everyone",
    rule: { version: 1, root: { type: "all" } },
  });
});
afterAll(() => server.close());

test("two rates get Newcombe's interval and the engine's own z-test", async () => {
  const lift = await api.lift.measure.query({ ...SIDES, outcome: BOUGHT });
  const { p } = await server.stores.warehouse.home.row(
    sql`SELECT proportionsZTest(56, 48, 70, 80, 0.95, 'pooled').2 AS p`,
  );
  expect(lift).toMatchObject({
    treatment: { size: 70, converted: 56 },
    control: { size: 80, converted: 48 },
    difference: expect.closeTo(0.2, 10),
    low: expect.closeTo(0.0524, 4),
    high: expect.closeTo(0.3339, 4),
    lift: expect.closeTo(1 / 3, 10),
    p: expect.closeTo(p, 8),
    randomised: false,
  });
  expect(codesOf(lift)).toEqual(["lift.notRandomised"]);
  const planned = await api.lift.measure.query({ ...SIDES, outcome: BOUGHT, plannedPercent: 80 });
  expect(codesOf(planned)).toContain("lift.unevenSplit");
});

test.each(["spend", "serial"])(
  "the means of %s get the more cautious of the engine's t-tests",
  async (tag) => {
    // Moving every value changes no difference, and spares the oracle the large numbers.
    const values = users.map((user) => Number(user[tag]) - (tag === "serial" ? 1e12 : 0));
    const sides = users.map(({ side }) => Number(side !== "mailed"));
    const { welch, student } = await server.stores.warehouse.home.row(sql`
    SELECT [(welchTTest(0.95)(value, side) AS first).2, first.3, first.4] AS welch,
      [(studentTTest(0.95)(value, side) AS second).2, second.3, second.4] AS student FROM system.one
    ARRAY JOIN ${array("Float64", values)} AS value, ${array("UInt8", sides)} AS side`);
    const figures = welch[1] < student[1] ? welch : student;
    const { p, low, high } = await api.lift.measure.query({
      ...SIDES,
      outcome: { type: "tag", tag },
    });
    expect([p, low, high]).toEqual(figures.map((figure) => expect.closeTo(figure, 2)));
  },
);

test("a breakdown has each value, and those who have none", async () => {
  const { breakdown } = await api.lift.measure.query({
    ...SIDES,
    outcome: BOUGHT,
    breakdown: "city",
  });
  expect(breakdown).toMatchObject(
    ["Lima", "Oslo", null].map((value) => {
      const own = users.filter(({ city }) => city === (value ?? ""));
      const [treatment, control] = Object.values(SIDES).map((name) =>
        tally(own.filter(({ side }) => side === name)),
      );
      return { value, treatment, control };
    }),
  );
  const [smallest] = breakdown.toSorted((left, right) => left.p - right.p);
  expect(smallest.adjustedP).toBeCloseTo(3 * smallest.p, 10);

  const ranges = await api.lift.measure.query({ ...SIDES, outcome: BOUGHT, breakdown: "spend" });
  expect(ranges.breakdown.reduce((total, { control }) => total + control.size, 0)).toBe(80);
});

// These deliveries triple by design.
const bounds = { shrink: null, growth: null };

test("a delivery's arms count everyone who was assigned, and a change of shares is warned of", async () => {
  await api.audiences.save.mutate({ name: "Target", rule: rule("city", "Oslo") });
  const arms = [
    { name: "A", percent: 35 },
    { name: "B", percent: 35 },
    { name: "Holdout", percent: 30, holdout: true },
  ];
  await resultOf(
    server.stores,
    await api.deliveries.create.mutate({
      name: "Mail",
      audience: "Target",
      arms,
      seed: "1",
      bounds,
    }),
  );
  await api.audiences.save.mutate({ name: "Target", rule: rule("city", "Lima") });
  await resultOf(server.stores, await api.deliveries.run.mutate({ id: "Mail" }));

  const members = [];
  for (const { name } of arms) {
    const { lines } = await packageLines(server.stores, { audience: `Mail · ${name}` });
    members.push(users.filter(({ id }) => lines.includes(id)));
  }
  expect(members.flat()).toHaveLength(100);
  const lift = await api.lift.measure.query({ delivery: "Mail", outcome: BOUGHT });
  expect(lift).toMatchObject({
    treatment: tally([...members[0], ...members[1]]),
    control: tally(members[2]),
    arms: [0, 1].map((index) => ({ name: arms[index].name, treatment: tally(members[index]) })),
    randomised: true,
    warnings: [],
  });

  const { audiences } = await api.reports.tgi.query({ audiences: ["Mail · A"] });
  expect(audiences[0].definingTags).toEqual(["city"]);

  const reweighted = [10, 10, 80].map((percent, index) => ({ name: arms[index].name, percent }));
  await api.deliveries.update.mutate({ id: "Mail", arms: reweighted });
  await api.audiences.save.mutate({ name: "Target", rule: { version: 1, root: { type: "all" } } });
  await resultOf(server.stores, await api.deliveries.run.mutate({ id: "Mail" }));
  const named = { treatment: "Mail · A", control: "Mail · Holdout", outcome: BOUGHT };
  expect(codesOf(await api.lift.measure.query(named))).toContain("lift.reweighted");
});

test("a change of shares does not turn a difference between early and late entrants into lift", async () => {
  const target = (root) =>
    api.audiences.save.mutate({ name: "Entrants", rule: { version: 1, root } });
  const split = (percent) => [
    { name: "Sent", percent },
    { name: "Kept", percent: 100 - percent, holdout: true },
  ];
  await target(rule("city", "Oslo").root);
  const delivery = { name: "Waves", audience: "Entrants", arms: split(85), seed: "1", bounds };
  await resultOf(server.stores, await api.deliveries.create.mutate(delivery));
  // Times of entry are whole seconds, and the two runs must not share one.
  await setTimeout(1000);
  const arms = split(15).map(({ name, percent }) => ({ name, percent }));
  await api.deliveries.update.mutate({ id: "Waves", arms });
  await target({ type: "all" });
  await resultOf(server.stores, await api.deliveries.run.mutate({ id: "Waves" }));

  // Just the early entrants have the outcome, in both arms alike.
  const outcome = { type: "rule", rule: rule("city", "Oslo") };
  const { treatment, control, difference, p } = await api.lift.measure.query({
    delivery: "Waves",
    outcome,
  });
  expect(treatment.converted / treatment.size - control.converted / control.size).toBeGreaterThan(
    0.3,
  );
  expect([difference, p]).toEqual([expect.closeTo(0, 10), expect.closeTo(1, 6)]);
  const spend = await api.lift.measure.query({
    delivery: "Waves",
    outcome: { type: "tag", tag: "spend" },
  });
  expect(spend.low).toBeLessThan(spend.difference);
});

test.each([
  [{ treatment: "mailed", control: "Everyone" }, /70 users are in both/],
  [{ treatment: "mailed" }, /both a treatment and a control/],
  [{ ...SIDES, outcome: { type: "tag", tag: "city" } }, /one number per user/],
  [{ delivery: "Mail", treatment: "Holdout" }, /Say which arm/],
  [{ delivery: "Mail", plannedPercent: 50 }, /knows its own shares/],
  [{ delivery: "Mail", control: "C" }, /no arm called “C”/],
])("%j is refused", async (query, message) => {
  await expect(api.lift.measure.query({ outcome: BOUGHT, ...query })).rejects.toThrow(message);
});
