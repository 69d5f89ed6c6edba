import { expect, test } from "vitest";
import { type Action, dayOf, during, fits, isoOf, meets, pathOf, sumOf, TODAY } from "../behaviour";
import { membersOf } from "../population";
import { firstTelling, sample } from "../random";
import { type EventWorkspace, LOW } from "./event-workspace";
import { randomStep } from "./random-events";

function figuresOf(all: Action[][], keep: (action: Action) => boolean) {
  const kept = all.map((history) => history.filter(keep));
  const users = kept.filter((own) => own.length > 0).length;
  return { events: kept.flat().length, users, sum: sumOf(kept.flat(), "amount") };
}
const weekOf = (time: number) => isoOf(dayOf(time) - ((dayOf(time) + 3) % 7));
const monthOf = (time: number) => `${isoOf(dayOf(time)).slice(0, 8)}01`;
const INTERVALS = { day: (time: number) => isoOf(dayOf(time)), week: weekOf, month: monthOf };

export function describeAnalyses({ given, population, histories, sizeOfCell }: EventWorkspace) {
  test("a funnel's steps are the sequences of its beginnings, on equal times too", async () => {
    const { api } = given();
    const partOf = (value) =>
      value
        ? { type: "tag", tag: "vip", in: [value] }
        : { type: "not", child: { type: "has", tag: "vip" } };
    // A part of the breakdown in which nobody takes the first step has no series.
    const isTakenInEachPart = (step) =>
      ["false", "true", null].every((value) =>
        histories({ type: "and", children: [LOW, partOf(value)] })
          .flat()
          .some((each) => each.time < Date.now() && fits(each, step)),
      );
    const steps = firstTelling(
      9,
      (stream) => sample(randomStep, 12, stream),
      (drawn) => [drawn[0], drawn[3], drawn[7]].every(isTakenInEachPart),
    );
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
        const reached = own.map(
          (_, last) =>
            histories({ type: "and", children: [LOW, partOf(value)] }).filter((history) =>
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

  test.each(["day", "week", "month"] as const)("trends and retention by %s", async (interval) => {
    const { api } = given();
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
    const { api } = given();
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
      if (!to) expect(await sizeOfCell({ type: "retention", query, period, after: 0 })).toBe(users);
    }
  });

  test("a breakdown by a property narrows only the first event of retention and paths", async () => {
    const { api } = given();
    const breakdown = { property: "page" };
    const narrowed = (value) => ({ event: "cart", where: [{ ...breakdown, in: [value] }] });
    for (const event of ["view", "cart"]) {
      const query = { start: { event: "cart" }, return: { event }, from: { daysAgo: 20 } };
      const [part] = (await api.analyses.retention({ ...query, breakdown })).series;
      const alone = await api.analyses.retention({ ...query, start: narrowed(part.value) });
      expect(part.cohorts).toEqual(alone.series[0].cohorts);
      expect(part.cohorts.some(({ returned }) => returned[0] > 0)).toBe(true);
    }
    const [part] = (await api.analyses.paths({ event: "cart", breakdown })).series;
    const [{ nodes, links }] = (await api.analyses.paths(narrowed(part.value))).series;
    expect(part).toMatchObject({ nodes, links });
  });

  test("top values", async () => {
    const { api } = given();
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
      .sort(
        (left, right) =>
          right.sum - left.sum || (left.value.toLowerCase() < right.value.toLowerCase() ? -1 : 1),
      );
    expect(rows).toEqual(expected.slice(0, 4));
    expect(await sizeOfCell({ type: "topValues", query, value: rows[1].value })).toBe(
      rows[1].users,
    );
  });

  test.each([
    { direction: "after" as const, within: "7d", steps: 3, mergeRepeats: true },
    { direction: "before" as const, within: "1d", steps: 2, mergeRepeats: false },
  ])("paths $direction an event", async (options) => {
    const { api } = given();
    const anchor = { event: "cart", where: [{ property: "amount", gte: 1 }] };
    const query = { ...anchor, ...options, audiences: ["low"] };
    const [{ nodes, links, audience }] = (await api.analyses.paths(query)).series;
    const expected = {};
    for (const history of histories(LOW)) {
      const path = pathOf(history, anchor, options);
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
}
