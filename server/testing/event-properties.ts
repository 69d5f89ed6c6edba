// Random events against plain answers, on top of the users that the other properties leave.
import { stringify } from "csv-stringify/sync";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startErasure } from "../admin/privacy/erasure/job";
import { editWorkspace } from "../admin/workspace/settings";
import { countRule } from "../engine/counts/count-rules";
import { startCompaction } from "../engine/layers/compaction/job";
import { flush } from "../ingest/events/tracking/flush";
import { readMessage } from "../ingest/events/tracking/messages";
import { systemActor } from "../kernel/actor/actor";
import type { Stores } from "../kernel/stores";
import { appRouter } from "../main/http/router";
import { nodesOf } from "../shared/rule";
import { SCOPES } from "../shared/scopes";
import * as oracle from "./behaviour";
import { describeLookupProperties } from "./lookup-properties";
import { startLookups } from "./lookups";
import {
  historyOf,
  isMember,
  membersOf,
  type Population,
  randomRules,
  userIds,
} from "./population";
import { importEventsCsv, resultOf } from "./stores";

const { dayOf, during, fits, isoOf, meets, sumOf, TODAY } = oracle;
const LOW = { type: "range", tag: "score", lt: 20 } as const;

export function describeEventProperties(
  instances: () => { writer: Stores; reader: Stores },
  population: Population,
) {
  describe("with events", () => {
    let writer: Stores;
    let stores: Stores;
    let api: ReturnType<typeof appRouter.createCaller>;
    let admin: typeof api;
    let saved = 0;
    let lookups: Awaited<ReturnType<typeof startLookups>>;

    const count = async (root) => (await countRule(stores, { version: 1, root })).count;
    const histories = (node = { type: "all" }) =>
      membersOf(population, node).map((id) => historyOf(population.get(id)));
    const track = (to: Stores, messages: object[]) =>
      flush(
        to,
        messages.map((message) =>
          readMessage(message, {
            sender: "test",
            receivedAt: Date.now(),
            sentAt: null,
            context: null,
          }),
        ),
      );
    async function sizeOfCell(cell, series = {}) {
      const job = await admin.analyses.saveCell({ name: `cell ${saved++}`, cell, series });
      return (await resultOf<{ count: number }>(writer, job)).count;
    }

    beforeAll(async () => {
      ({ writer, reader: stores } = instances());
      const actor = { ...systemActor, scopes: SCOPES };
      [api, admin] = [stores, writer].map((own) => appRouter.createCaller({ stores: own, actor }));
      await editWorkspace(writer, systemActor, { timeZone: oracle.ZONE });
      lookups = await startLookups(writer);
      await lookups.load("pages", oracle.PAGE_COLUMNS, oracle.PAGE_ROWS);

      const ids = [
        ...[...population.keys()].filter((_, index) => index % 3 > 0),
        ...userIds(2000, 2150),
      ];
      const rows: unknown[][] = [["id", "event", "time", "page", "amount"]];
      const [early, late, links]: object[][] = [[], [], []];
      for (const [index, history] of oracle.randomHistories(ids.length, 5).entries()) {
        const userId = ids[index];
        if (history.length === 0) continue;
        if (!population.has(userId)) population.set(userId, {});
        historyOf(population.get(userId)).push(...history);
        const anonymousId = `visitor of ${userId}`;
        links.push({ type: "identify", userId, anonymousId });
        for (const [place, { event, time, properties }] of history.entries()) {
          const timestamp = new Date(time).toISOString();
          const message = {
            type: "track",
            event,
            properties,
            timestamp,
            messageId: `${userId}/${place}`,
          };
          if (place % 4 === 0)
            rows.push([userId, event, timestamp, properties.page, properties.amount]);
          else if (place % 4 === 1) early.push({ ...message, userId });
          else (place % 4 === 2 ? early : late).push({ ...message, anonymousId });
        }
      }
      await importEventsCsv(writer, stringify(rows.slice(0, 900)));
      await track(writer, early);
      // Each instance gets the same messages at once, and the whole file follows a part of it.
      await Promise.all([
        track(writer, links),
        track(stores, links),
        importEventsCsv(writer, stringify(rows)),
      ]);
      await Promise.all([track(writer, late), track(stores, [...late, ...early])]);

      const erased = ids.filter((_, index) => index % 37 === 0);
      await resultOf(writer, await startErasure(writer, systemActor, { ids: erased }));
      for (const id of erased) population.delete(id);
    });

    afterAll(() => lookups?.stop());

    test.each([
      ["by SQL", 0],
      ["from the cache", 2 ** 28],
    ])("every node of a random rule has the interpreter's count, %s", async (_, capacity) => {
      await stores.memory.bitmaps.resize(capacity);
      const sizes = new Set();
      for (const root of randomRules(30, capacity + 7, [], oracle.eventCondition)) {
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

    test("so has every kind of bound on a plain count, which is read from the projection", async () => {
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

    test("a user's events, audiences and reasons are the interpreter's", async () => {
      const root = { type: "or" as const, children: oracle.sample(oracle.eventCondition, 6, 8) };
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

    test("a funnel's steps are the sequences of its beginnings, on equal times too", async () => {
      const steps = oracle.sample(oracle.randomStep, 12, 9);
      const repeated = [{ event: "view" }, { event: "view" }, { event: "cart" }];
      for (const [index, own] of [
        repeated,
        steps.slice(0, 3),
        steps.slice(3, 7),
        steps.slice(7, 9),
      ].entries()) {
        const query = { steps: own, within: ["1d", "7d", "90d", "60m"][index], audiences: ["low"] };
        const { series } = await api.analyses.funnel({ ...query, breakdown: { tag: "vip" } });
        expect(series.map(({ value }) => value)).toEqual(["false", "true", null]);
        for (const { value, steps: found } of series) {
          const part = value
            ? { type: "tag", tag: "vip", in: [value] }
            : { type: "not", child: { type: "has", tag: "vip" } };
          const reached = own.map(
            (_, last) =>
              histories({ type: "and", children: [LOW, part] }).filter((history) =>
                meets(history, { type: "sequence", ...query, steps: own.slice(0, last + 1) }),
              ).length,
          );
          expect(found.map(({ users }) => users)).toEqual(reached);
          expect(found.map(({ dropped }) => dropped)).toEqual(
            reached.map((users, step) => (reached[step - 1] ?? users) - users),
          );
        }
      }
      const query = { steps: repeated, within: "1d", breakdown: { property: "page" } };
      const [{ value, steps: found }] = (await api.analyses.funnel(query)).series;
      const narrowed = [
        { event: "view", where: [{ property: "page", in: [value] }] },
        ...repeated.slice(1),
      ];
      expect(found[2].users).toBe(
        membersOf(population, { type: "sequence", steps: narrowed, within: "1d" }).length,
      );
      expect(await sizeOfCell({ type: "funnel", query, step: 3, dropped: true }, { value })).toBe(
        found[2].dropped,
      );
      expect(found[2].dropped).toBeGreaterThan(0);
    });

    function figuresOf(all: oracle.Action[][], keep: (action: oracle.Action) => boolean) {
      const kept = all.map((history) => history.filter(keep));
      const users = kept.filter((own) => own.length > 0).length;
      return { events: kept.flat().length, users, sum: sumOf(kept.flat(), "amount") };
    }
    const weekOf = (time: number) => isoOf(dayOf(time) - ((dayOf(time) + 3) % 7));
    const monthOf = (time: number) => `${isoOf(dayOf(time)).slice(0, 8)}01`;
    const INTERVALS = { day: (time: number) => isoOf(dayOf(time)), week: weekOf, month: monthOf };

    test.each(["day", "week", "month"] as const)("trends and retention by %s", async (interval) => {
      const periodOf = INTERVALS[interval];
      const scope = {
        interval,
        from: { daysAgo: 20 },
        to: isoOf(TODAY - 1),
        audiences: ["low", "not low"],
      };
      const sides = [LOW, { type: "not", child: LOW }].map((node) =>
        histories(node).map((own) => during(own, scope)),
      );
      const trendQuery = { ...scope, event: "view", sum: "amount" };
      const trend = await api.analyses.trend(trendQuery);
      const isView = (action) => fits(action, { event: "view" });
      expect(trend.series.map(({ total, points }) => ({ total, points }))).toEqual(
        sides.map((side) => ({
          total: figuresOf(side, isView),
          points: trend.periods.map((period) =>
            figuresOf(side, (each) => isView(each) && periodOf(each.time) === period),
          ),
        })),
      );

      const query = { ...scope, start: { event: "cart" }, return: { event: "view" } };
      const { series } = await api.analyses.retention(query);
      const cohortOf = (history) =>
        history
          .filter((each) => fits(each, query.start))
          .map(({ time }) => periodOf(time))
          .sort()[0];
      expect(series.map(({ cohorts }) => cohorts)).toEqual(
        sides.map((side) =>
          trend.periods.map((period, place) => {
            const cohort = side.filter((history) => cohortOf(history) === period);
            const afterStart = cohort.map((history) => {
              const starts = history.filter((each) => fits(each, query.start));
              return history.filter(({ time }) => starts.some((start) => start.time < time));
            });
            const backs = trend.periods.slice(place);
            const returned = backs.map(
              (back) =>
                figuresOf(afterStart, (each) => isView(each) && periodOf(each.time) === back).users,
            );
            const cutShort = periodOf(Date.parse(`${scope.to}T12:00+08:00`));
            const finished = backs.filter((back) => back !== cutShort).length;
            return { period, users: cohort.length, returned, finished };
          }),
        ),
      );
      const [{ audience, cohorts }] = series;
      const { period, returned } = cohorts.findLast(({ users }) => users > 0);
      expect(await sizeOfCell({ type: "retention", query, period, after: 0 }, { audience })).toBe(
        returned[0],
      );
      expect(
        await sizeOfCell(
          { type: "trend", query: trendQuery, period: trend.periods[0] },
          { audience },
        ),
      ).toBe(trend.series[0].points[0].users);
    });

    test("trends and retention run until today, past the last event and not into days to come", async () => {
      const days = Array.from({ length: 41 }, (_, place) => isoOf(TODAY - 40 + place));
      const view = { event: "view" };
      const past = figuresOf(histories(), (each) => fits(each, view) && each.time < Date.now());
      const trend = await api.analyses.trend(view);
      expect(trend).toMatchObject({ periods: days, series: [{ total: { events: past.events } }] });
      const ahead = await api.analyses.trend({ ...view, to: { daysAgo: -30 } });
      expect(ahead.periods.at(-1)).toBe(isoOf(TODAY + 2));

      for (const to of [undefined, { daysAgo: -30 }]) {
        const query = { start: view, return: view, interval: "day" as const, to };
        const [{ cohorts }] = (await api.analyses.retention(query)).series;
        expect(cohorts.map(({ period }) => period)).toEqual(days);
        const { period, users, returned, finished } = cohorts.at(-2);
        expect({ returned, finished }).toEqual({ returned: [users, 0], finished: 1 });
        if (!to)
          expect(await sizeOfCell({ type: "retention", query, period, after: 0 })).toBe(users);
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

    test("top values", async () => {
      const query = {
        event: "购买",
        property: "page",
        sum: "amount",
        rankBy: "sum" as const,
        limit: 4,
      };
      const [{ rows }] = (await api.analyses.topValues(query)).series;
      const expected = ["home", "Pricing", "帮助", "1.10", "1.1"]
        .map((value) => ({
          value,
          ...figuresOf(histories(), (each) =>
            fits(each, { event: "购买", where: [{ property: "page", in: [value] }] }),
          ),
        }))
        .sort((left, right) => right.sum - left.sum);
      expect(rows).toEqual(expected.slice(0, 4));
      expect(await sizeOfCell({ type: "topValues", query, value: rows[1].value })).toBe(
        rows[1].users,
      );
    });

    test.each([
      { direction: "after" as const, within: "7d", steps: 3, mergeRepeats: true },
      { direction: "before" as const, within: "1d", steps: 2, mergeRepeats: false },
    ])("paths $direction an event", async (options) => {
      const anchor = { event: "cart", where: [{ property: "amount", gte: 1 }] };
      const query = { ...anchor, ...options, audiences: ["low"] };
      const [{ nodes, links, audience }] = (await api.analyses.paths(query)).series;
      const expected = {};
      for (const history of histories(LOW)) {
        const path = oracle.pathOf(history, anchor, options);
        for (const [step, source] of path.slice(0, options.steps).entries()) {
          const move = [step, source, path[step + 1]].join();
          expected[move] = (expected[move] ?? 0) + 1;
        }
      }
      const nameOf = (place) => nodes[place].events.join().toLowerCase();
      expect(
        Object.fromEntries(
          links.map(({ source, target, users }) => [
            [nodes[source].step, nameOf(source), nameOf(target)].join(),
            users,
          ]),
        ),
      ).toEqual(expected);
      const { source, target, users } = links.at(-1);
      expect(
        await sizeOfCell(
          { type: "paths", query, nodes: [nodes[source], nodes[target]] },
          { audience },
        ),
      ).toBe(users);
    });

    test("behaviour tags hold what the events say, late ones too, and follow a new definition", async () => {
      const define = async (key, definition) =>
        resultOf(writer, await admin.behaviours.create({ key, definition }));
      await define("views", {
        event: "view",
        aggregate: "count",
        by: ["page"],
        windows: ["3d", "9d"],
      });
      await define("spent", { event: "购买", aggregate: "sum", property: "amount" });
      await define("top page", { event: "view", aggregate: "favourite", property: "page" });
      await define("recency", { event: "cart", aggregate: "daysSinceLast", score: true });

      async function checkViews() {
        for (const [page, days, bounds] of [
          ["PRICING", 3, { gte: 2 }],
          ["帮助", 9, { lt: 2 }],
          ["1.10", 9, { gt: 0, lte: 1 }],
        ] as const) {
          const where = [{ property: "page", in: [page] }];
          expect(
            await count({
              type: "range",
              tag: "views",
              dimensions: { page, window: `${days}d` },
              ...bounds,
            }),
          ).toBe(
            membersOf(population, {
              type: "event",
              event: "view",
              where,
              from: { daysAgo: days },
              ...bounds,
            }).length,
          );
        }
      }
      await checkViews();
      const spent = { type: "event", event: "购买", measure: { sum: "amount" } } as const;
      for (const bounds of [{ gte: 5.25 }, { lte: 0 }]) {
        expect(await count({ type: "range", tag: "spent", ...bounds })).toBe(
          membersOf(population, { ...spent, ...bounds }).length,
        );
      }

      const tallied = async (key, dimensions?) =>
        Object.fromEntries(
          (await api.tags.values({ key, dimensions })).values.map((row) => [
            row.value.toLowerCase(),
            row.count,
          ]),
        );
      const tally = (values) =>
        Object.fromEntries(
          [...new Set(values)].map((value) => [
            value,
            values.filter((own) => own === value).length,
          ]),
        );
      const pagesOf = (history) =>
        history
          .filter((each) => fits(each, { event: "view" }) && each.properties.page)
          .map(({ time, properties }) => ({ time, page: properties.page.toLowerCase() }));
      const favourites = histories().flatMap((history) => {
        const views = pagesOf(history);
        const times = ({ page }) => views.filter((own) => own.page === page).length;
        const ranked = views.toSorted(
          (left, right) =>
            times(left) - times(right) ||
            left.time - right.time ||
            (left.page < right.page ? -1 : 1),
        );
        return ranked.at(-1)?.page ?? [];
      });
      expect(await tallied("top page")).toEqual(tally(favourites));
      const homeViews = histories().map(
        (history) =>
          pagesOf(during(history, { from: { daysAgo: 9 } })).filter(({ page }) => page === "home")
            .length,
      );
      expect(await tallied("views", ["Home", "9d"])).toEqual(tally(homeViews.filter(Boolean)));
      const lastDays = histories().flatMap(
        (history) =>
          history
            .filter((each) => fits(each, { event: "cart" }) && each.time < Date.now())
            .map(({ time }) => dayOf(time))
            .sort()
            .at(-1) ?? [],
      );
      const scores = lastDays.map(
        (day) =>
          1 + Math.floor((5 * lastDays.filter((other) => other < day).length) / lastDays.length),
      );
      expect(await tallied("recency")).toEqual(tally(scores));

      const late = {
        event: "view",
        time: Date.now() - 2 * 86_400_000,
        properties: { page: "pricing" },
      };
      const ids = [...population.keys()].slice(0, 200);
      await track(
        writer,
        ids.map((userId) => ({
          ...late,
          type: "track",
          userId,
          timestamp: new Date(late.time).toISOString(),
        })),
      );
      for (const id of ids) historyOf(population.get(id)).push(late);
      await resultOf(writer, await admin.behaviours.refresh({ key: "views" }));
      await checkViews();
      const { job } = await admin.behaviours.update({
        key: "spent",
        definition: { event: "cart", aggregate: "sum", property: "amount" },
      });
      await resultOf(writer, { jobId: job.id });
      expect(await count({ type: "range", tag: "spent", gt: 3 })).toBe(
        membersOf(population, { ...spent, event: "cart", gt: 3 }).length,
      );

      // The purge rewrites every layer that holds an erased user.
      const erasure = await resultOf<{ purgeJobId: string }>(
        writer,
        await startErasure(writer, systemActor, { ids: ids.slice(0, 50) }),
      );
      for (const id of ids.slice(0, 50)) population.delete(id);
      await checkViews();
      await resultOf(writer, { jobId: erasure.purgeJobId });
      await checkViews();
    });

    describeLookupProperties(() => ({ writer, api, admin, lookups }), population);

    test("traits change the tags they name, and leave the others", async () => {
      const ids = [...population.keys()].filter((_, index) => index % 9 === 0);
      const changes = [
        { colour: "green" },
        { score: 7.5, likes: ["topic 1", "new"] },
        { colour: null, vip: true },
      ];
      for (const round of [0, 1]) {
        const messages = [...ids, "newcomer"].map((userId, index) => ({
          type: "identify",
          userId,
          traits: changes[(index + round) % 3],
        }));
        await track(round ? stores : writer, messages);
        for (const { userId, traits } of messages) {
          if (!population.has(userId)) population.set(userId, {});
          for (const [key, value] of Object.entries(traits))
            population.get(userId)[key] = value === null ? [] : [value].flat();
        }
      }
      await resultOf(writer, await startCompaction(writer, systemActor));
      for (const root of randomRules(12, 11).filter(
        (rule) => !JSON.stringify(rule).includes("daysAgo"),
      )) {
        expect(await count(root), JSON.stringify(root)).toBe(membersOf(population, root).length);
      }
      for (const [tag, value] of [
        ["colour", "green"],
        ["likes", "new"],
        ["vip", true],
        ["score", 7.5],
      ]) {
        const root = { type: "tag" as const, tag: String(tag), in: [value] };
        expect(await count(root)).toBe(membersOf(population, root).length);
      }
    });
  });
}
