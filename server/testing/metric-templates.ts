// What the metric templates should make of the reading of articles. It shares no code with them.
import { expect, test } from "vitest";
import { ARTICLES, dayOf, fromTemplate, MINUTE_MS, NOW, reads } from "./reading";
import type { TestServer } from "./server";

const plain = (text: string) => text.trim().toLowerCase();

function groups<Item>(items: Item[], keysOf: (item: Item) => string[]): [string, Item[]][] {
  const keys = [...new Set(items.flatMap(keysOf))];
  return keys.map((key) => [key, items.filter((item) => keysOf(item).includes(key))]);
}

const inDays = (days: number) =>
  reads.filter(({ time }) => time <= NOW && dayOf(time) >= dayOf(NOW) - days);
const byUser = (own: typeof reads) => groups(own, ({ user }) => [user]).map(([, each]) => each);
const articleOf = (item = "") => ARTICLES.find(({ id }) => plain(id) === plain(item));
const itemsOf = ({ item }) => (item ? [plain(item)] : []);

export function testTemplates(given: () => TestServer) {
  async function rowsOf(name: string, template) {
    await fromTemplate(given(), name, template);
    const { result, rows } = await given().trpc.metrics.top.query({ metric: name, limit: 100 });
    const scores = rows.map(({ values }) => Number(values[result.rankBy]));
    expect(scores).toEqual(scores.toSorted((left, right) => right - left));
    expect(rows.map(({ rank }) => rank)).toEqual(rows.map((_, place) => place + 1));
    const values = Object.fromEntries(rows.map((row) => [plain(row.key), row.values]));
    return { values, asOf: Date.parse(result.asOf) };
  }

  test.each([undefined, "topic", "labels"])("hot items, by the column %s", async (column) => {
    const lookup = column && { table: "articles", column };
    const name = `hot ${column}`;
    const { values, asOf } = await rowsOf(name, { type: "hot", lookup, days: 2, halfLifeHours: 3 });
    const keysOf = (read) =>
      column ? [articleOf(read.item)?.[column] ?? []].flat().map(plain) : itemsOf(read);
    const expected = groups(inDays(2), keysOf).map(([key, own]) => {
      const ages = byUser(own).map((each) => asOf - Math.max(...each.map(({ time }) => time)));
      const score = ages.reduce((total, age) => total + 2 ** (-age / (180 * MINUTE_MS)), 0);
      // The query starts a moment after `asOf`.
      return [key, { score: expect.closeTo(score, 0), users: ages.length, events: own.length }];
    });
    expect(values).toEqual(Object.fromEntries(expected));

    const { trpc } = given();
    const [{ key }] = (await trpc.metrics.top.query({ metric: name, limit: 1 })).rows;
    const { count } = await trpc.estimates.count.query(
      await trpc.metrics.rule.query({ metric: name, key }),
    );
    const engaged = reads.filter(
      (read) =>
        dayOf(read.time) >= dayOf(NOW) - 2 && read.time <= NOW && keysOf(read).includes(plain(key)),
    );
    expect(count).toBe(byUser(engaged).length);
  });

  test("rising items", async () => {
    const { values } = await rowsOf("rising", { type: "rising", minutes: 60, periods: 3 });
    const expected = groups(reads, itemsOf).flatMap(([key, own]) => {
      const [users, ...earlier] = [0, 1, 2, 3].map(
        (hour) =>
          byUser(own.filter(({ minutesAgo }) => Math.floor(minutesAgo / 60) === hour)).length,
      );
      const usual = (earlier[0] + earlier[1] + earlier[2]) / 3;
      const score = (users - usual) / Math.sqrt(usual + 1);
      const figures = { users, usual: expect.closeTo(usual, 3), score: expect.closeTo(score, 3) };
      return users > usual ? [[key, figures]] : [];
    });
    expect(expected).toHaveLength(4);
    expect(values).toEqual(Object.fromEntries(expected));
  });

  test("plays without repeats, beside the content's columns", async () => {
    const { values } = await rowsOf("plays", { type: "plays", table: "articles", days: 1 });
    const expected = groups(inDays(1), itemsOf).map(([key, own]) => {
      const starts = byUser(own).flatMap((each) => {
        const times = [...new Set(each.map(({ time }) => time))];
        return times.filter(
          (time) => !times.some((other) => other < time && time - other < 30 * MINUTE_MS),
        );
      });
      const { id: _, ...content } = articleOf(key) ?? {
        topic: null,
        "how `long`": null,
        labels: [],
      };
      return [key, { plays: starts.length, users: byUser(own).length, ...content }];
    });
    expect(values).toEqual(Object.fromEntries(expected));
  });

  test("features, by user ID", async () => {
    await fromTemplate(given(), "features", { type: "features", sum: "seconds", days: 3 });
    const ids = ["idle", "nobody", ...new Set(reads.map(({ user }) => user))];
    const { rows } = await given().trpc.metrics.users.query({ metric: "features", ids });
    const expected = ids.map((id) => {
      const own = inDays(3).filter(({ user }) => user === id);
      const items = own
        .filter(({ item }) => item)
        .sort(
          (left, right) =>
            right.time - left.time ||
            Buffer.compare(Buffer.from(left.item), Buffer.from(right.item)),
        );
      if (own.length === 0) return null;
      const values = {
        last_hour: own.filter(({ minutesAgo }) => minutesAgo < 60).length,
        last_24_hours: own.filter(({ minutesAgo }) => minutesAgo < 1440).length,
        total: own.length,
        active_days: new Set(own.map(({ time }) => dayOf(time))).size,
        last_at: new Date(Math.max(...own.map(({ time }) => time))).toISOString(),
        amount: own.reduce((total, { seconds }) => total + seconds, 0),
        recent_items: items.slice(0, 10).map(({ item }) => item),
      };
      return { key: id, rank: null, values };
    });
    expect(rows).toEqual(expected);
  });
}
