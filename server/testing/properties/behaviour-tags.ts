import { expect, test } from "vitest";
import { startErasure } from "#admin/privacy/erasure/job";
import { systemActor } from "#kernel/actor/actor";
import { dayOf, during, fits } from "../behaviour";
import { historyOf, membersOf } from "../population";
import { resultOf } from "../stores";
import { type EventWorkspace, track } from "./event-workspace";

export function describeBehaviourTags({ given, population, count, histories }: EventWorkspace) {
  test("behaviour tags hold what the events say, late ones too, and follow a new definition", async () => {
    const { writer, api, admin } = given();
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
        [...new Set(values)].map((value) => [value, values.filter((own) => own === value).length]),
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
          times(left) - times(right) || left.time - right.time || (left.page < right.page ? -1 : 1),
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
}
