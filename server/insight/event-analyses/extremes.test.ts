// The property tests have few users and recent times. These fill each field of a mark, and several blocks of codes.
import { stringify } from "csv-stringify/sync";
import { sumBy } from "es-toolkit";
import { afterAll, beforeAll, expect, test } from "vitest";
import { countRule } from "#engine/counts/count-rules";
import { systemActor } from "#kernel/actor/actor";
import { appRouter } from "#main/http/router";
import { EVENT_LIMITS } from "#shared/events";
import { EVENT_RULE_LIMITS } from "#shared/rule";
import { SCOPES } from "#shared/scopes";
import { type Action, DAY_MS, meets, pathOf } from "#testing/behaviour";
import { importCsv, importEventsCsv, openTestStores, type TestStores } from "#testing/stores";

const USERS = 9000;
const LAST = Date.UTC(2100, 0, 1) - 1;
const CENTURY = { within: "36500d", ms: 36_500 * DAY_MS };
const NOON = Date.UTC(2024, 2, 5, 12);
const at = (time: number, event: string): Action => ({ time, event, properties: {} });

// Neighbours in this list are neighbours by code, so one user's last moment is followed by another's first.
const HISTORIES = [
  [at(LAST, "a")],
  [at(0, "b"), at(0, "a"), at(1, "😀"), at(1, "ｚ")],
  [at(0, "a"), at(CENTURY.ms, "b")],
  [at(0, "a"), at(CENTURY.ms + 1, "b"), at(LAST, "a")],
  [at(NOON, "b"), at(NOON, "b"), at(NOON + 1000, "a")],
  Array.from({ length: 19 }, (_, step) => at(NOON + step, step % 2 ? "b" : "a")),
  Array.from({ length: 20 }, (_, step) => at(NOON + step, step % 2 ? "b" : "a")),
];
const FILLERS = Array.from({ length: EVENT_LIMITS.names - 4 }, (_, index) =>
  `name ${index}`.padEnd(EVENT_LIMITS.nameLength, "x"),
);
const histories = [
  ...Array.from({ length: USERS }, (_, user) => HISTORIES[user % HISTORIES.length]),
  FILLERS.map((name) => at(NOON, name)),
];

let stores: TestStores;
let withoutEvents: unknown[];
let api: ReturnType<typeof appRouter.createCaller>;

beforeAll(async () => {
  stores = await openTestStores();
  api = appRouter.createCaller({ stores, actor: { ...systemActor, scopes: SCOPES } });
  await importCsv(stores, "id,plan\nu0,free");
  withoutEvents = await Promise.all([
    api.analyses.paths({ event: "a" }),
    api.analyses.funnel({ steps: [{ event: "a" }, { event: "b" }], within: "1d" }),
  ]);
  const rows = histories.flatMap((history, user) =>
    history.map(({ time, event }) => [`u${user}`, new Date(time).toISOString(), event]),
  );
  await importEventsCsv(stores, stringify([["id", "time", "event"], ...rows]));
});
afterAll(() => stores.close());

const count = async (root) => (await countRule(stores, { version: 1, root })).count;
const usersWho = (node) =>
  sumBy(HISTORIES, (own) =>
    meets(own, node) ? histories.filter((each) => each === own).length : 0,
  );

test.each([
  { length: 2, within: CENTURY.within },
  { length: EVENT_RULE_LIMITS.steps, within: "1s" },
])("a funnel of $length steps within $within keeps users apart", async ({ length, within }) => {
  const steps = Array.from({ length }, (_, step) => ({ event: step % 2 ? "b" : "a" }));
  const expected = steps.map((_, last) =>
    usersWho({ type: "sequence", steps: steps.slice(0, last + 1), within }),
  );
  const [funnel] = (await api.analyses.funnel({ steps, within })).series;
  expect(funnel.steps.map(({ users }) => users)).toEqual(expected);
  expect(await count({ type: "sequence", steps, within })).toBe(expected.at(-1));
  expect(expected.at(-1)).toBeLessThan(expected.at(-2));
});

test("a workspace with users and no events has empty answers", () => {
  expect(withoutEvents).toMatchObject([
    { series: [{ nodes: [], links: [] }] },
    { series: [{ steps: [{ users: 0 }, { users: 0 }] }] },
  ]);
});

test("conditions find the right users in every block", async () => {
  const sequence = { type: "sequence", steps: [{ event: "b" }, { event: "a" }], within: "1s" };
  for (const node of [sequence, { type: "event", event: "b", gte: 2, lte: 9 }]) {
    // With no bound, a condition reads the codes as they are stored. All who meet the others meet it too.
    const day = { type: "event", event: "a", from: "2024-03-05", to: "2024-03-06" };
    expect(await count({ type: "and", children: [node, day] })).toBe(usersWho(node));
  }
});

test.each(["after", "before"] as const)(
  "paths %s an event, among the most names",
  async (direction) => {
    const options = { direction, within: CENTURY.within, steps: 3, mergeRepeats: false };
    const expected = {};
    for (const history of histories) {
      const path = pathOf(history, { event: "a" }, options);
      for (const [step, source] of path.slice(0, options.steps).entries()) {
        const move = [step, source, path[step + 1]].join();
        expected[move] = (expected[move] ?? 0) + 1;
      }
    }
    const [{ nodes, links }] = (await api.analyses.paths({ event: "a", ...options })).series;
    const moves = links.map(({ source, target, users }) => [
      [nodes[source].step, nodes[source].events, nodes[target].events].join(),
      users,
    ]);
    expect(Object.fromEntries(moves)).toEqual(expected);
  },
);
