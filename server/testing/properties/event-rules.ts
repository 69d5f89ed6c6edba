import { expect, test } from "vitest";
import { countRule } from "#engine/counts/count-rules";
import { nodesOf } from "#shared/rule";
import { historyOf, isMember, membersOf } from "../population";
import { sample } from "../random";
import type { EventWorkspace } from "./event-workspace";
import { eventCondition, OTHER_TESTS } from "./random-events";
import { randomRules } from "./random-tags";

export function describeEventRules({ given, population, count }: EventWorkspace) {
  test.each([
    ["by SQL", 0],
    ["from the cache", 2 ** 28],
  ])("every node of a random rule has the interpreter's count, %s", async (_, capacity) => {
    const { stores } = given();
    await stores.memory.residence.reset(capacity);
    const sizes = new Set();
    for (const root of randomRules(30, capacity + 7, [], eventCondition)) {
      const size = (node) => membersOf(population, node).length;
      const named = nodesOf(root).filter(({ id }) => id);
      expect(await countRule(stores, { version: 1, root }), JSON.stringify(root)).toMatchObject({
        count: size(root),
        everyone: population.size,
        nodes: Object.fromEntries(named.map((node) => [node.id, size(node)])),
      });
      for (const node of named) sizes.add(size(node));
    }
    expect(sizes.size).toBeGreaterThan(30);
  });

  test("so has every kind of bound on a plain count", async () => {
    const periods = [{}, { from: { daysAgo: 9 } }, { from: { daysAgo: 9 }, to: { daysAgo: 2 } }];
    const bounds = [
      {},
      { gte: 2 },
      { gt: 2 },
      { gt: 0, gte: 1.5 },
      { lt: 2 },
      { lte: 2, lt: 9 },
      { gte: 1e30 },
    ];
    const nodes = periods.flatMap((period) =>
      bounds.map((bound) => ({ type: "event", event: "view", ...period, ...bound })),
    );
    const expected = nodes.map((node) => membersOf(population, node).length);
    expect(await Promise.all(nodes.map(count))).toEqual(expected);
    expect(new Set(expected).size).toBeGreaterThan(8);
  });

  test("so has every test of a property, every occurrence and every deadline", async () => {
    const view = { type: "event", event: "view" };
    const dear = [{ property: "amount", gte: 3 }];
    const steps = [[{ event: "view" }], [{ event: "view" }, { event: "cart" }]];
    const nodes = [
      ...OTHER_TESTS.map((own) => ({ ...view, where: [own] })),
      ...["average", "min", "max"].map((kind) => ({
        ...view,
        measure: { [kind]: "amount" },
        lte: 2.5,
      })),
      ...["first", "last"].flatMap((occurrence) => [
        { ...view, occurrence, where: dear },
        { ...view, occurrence, where: dear, lt: 1, to: { daysAgo: 1 } },
        { ...view, occurrence, measure: { sum: "amount" }, gt: 4 },
      ]),
      ...steps.flatMap((own) =>
        ["60m", "1d", "7d"].flatMap((within) => [
          { type: "sequence", steps: own, within, unless: { event: "购买" }, to: { daysAgo: 1 } },
          { type: "sequence", steps: own, within, unless: { event: "view", where: dear } },
        ]),
      ),
    ];
    const expected = nodes.map((node) => membersOf(population, node).length);
    const counts = [];
    for (const node of nodes) counts.push(await count(node));
    expect(counts).toEqual(expected);
    expect(new Set(expected).size).toBeGreaterThan(20);
  });

  test("a user's events, audiences and reasons are the interpreter's", async () => {
    const { api, admin } = given();
    const root = { type: "or" as const, children: sample(eventCondition, 6, 8) };
    await admin.audiences.save({ name: "behaved", rule: { version: 1, root } });
    const line = ({ event, time, properties: { page = "", amount = "" } }) =>
      [event.toLowerCase(), new Date(time).toISOString(), page, amount].join();
    for (const id of [...population.keys()].filter((_, index) => index % 173 === 1)) {
      const traits = population.get(id);
      const { events } = await api.events.ofUser({ id });
      expect(events.map(line).sort()).toEqual(historyOf(traits).map(line).sort());
      expect(events.map(({ time }) => time)).toEqual(
        events
          .map(({ time }) => time)
          .sort()
          .reverse(),
      );
      const { nodes } = await api.users.explain({ id, audience: "behaved" });
      expect(nodes.map(({ matches }) => matches)).toEqual(
        nodesOf(root).map((node) => isMember(node, traits)),
      );
    }
  });

  test("a test that matches case tells spellings apart", async () => {
    const nodes = [["Pricing"], ["pricing", "帮助"], ["PRICING"]].map((pages) => ({
      type: "event",
      event: "view",
      where: [{ property: "page", in: pages, caseSensitive: true }],
    }));
    const expected = nodes.map((node) => membersOf(population, node).length);
    expect(await Promise.all(nodes.map(count))).toEqual(expected);
  });
}
