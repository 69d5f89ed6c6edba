// Which rows a source keeps when its query reads one window at a time.
import { afterAll, expect, test } from "vitest";
import { columns, day, is, startWithWarehouse } from "#testing/query-sources";

const { server, origin, close, count, create, edit, load, remove, settle } =
  await startWithWarehouse();
const { trpc: api } = server;
afterAll(close);

test("a window that is read again, or under another schedule, counts each event once", async () => {
  await origin.run(
    "CREATE TABLE beats (who String, at DateTime('UTC')) ENGINE = Memory",
    `INSERT INTO beats VALUES ('b', '${day(-3)} 03:00:00'), ('b', '${day(-3)} 12:00:00'), ('b', '${day(-3)} 21:00:00')`,
  );
  const backfill = async ({ id }) => {
    await api.tasks.backfill.mutate({ task: `source:${id}`, from: day(-3), to: day(-3) });
    await settle(new Date());
  };
  for (const [eventName, where] of [
    ["by moment", "at >= {{start}} AND at < {{end}}"],
    ["by day", "toDate(at) = {{day}}"],
  ]) {
    const mapping = { type: "events", id: "who", time: "at", eventName };
    const source = await create(eventName, `SELECT * FROM beats WHERE ${where}`, mapping);
    const exactlyThree = () => count({ type: "event", event: eventName, gte: 3, lte: 3 });
    await backfill(source);
    await api.sources.update.mutate({
      source: source.id,
      name: eventName,
      origin: source.origin,
      mapping,
      cron: "0 6,18 * * *",
    });
    await backfill(source);
    expect(await exactlyThree(), eventName).toBe(1);

    await api.sources.delete.mutate({ source: source.id });
    const { imports } = await (await server.rest("GET", "/imports/events")).json();
    expect(imports[0]).toMatchObject({ fileName: eventName, events: 3 });
    await server.rest("DELETE", `/imports/events/${imports[0].id}`);
    expect(await exactlyThree(), eventName).toBe(0);
  }
});

test("a user has the rows of their last window, and loses those that leave it", async () => {
  await origin.run(
    "CREATE TABLE hobbies (who String, tag String, value String, day Date) ENGINE = Memory",
    `INSERT INTO hobbies VALUES ('h', 'hobby', 'darts', '${day(-2)}'), ('h', 'pet', 'cat', '${day(-2)}'),
      ('h', 'hobby', 'golf', '${day(-1)}'), ('h', 'hobby', 'chess', '${day(-1)}')`,
  );
  const tags = [{ type: "long", column: "tag", valueColumn: "value" }];
  const mapping = { type: "users", id: "who", tags, kinds: [{ tag: "hobby", kind: "multiple" }] };
  const { id } = await create("hobbies", "SELECT * FROM hobbies WHERE day = {{day}}", mapping);
  const held = () =>
    Promise.all(
      [is("hobby", "darts"), is("hobby", "golf"), is("hobby", "chess"), is("pet", "cat")].map(
        count,
      ),
    );
  await api.tasks.backfill.mutate({ task: `source:${id}`, from: day(-2), to: day(-1) });
  await settle(new Date());
  expect(await held()).toEqual([0, 1, 1, 1]);
  await origin.run(`ALTER TABLE hobbies DELETE WHERE day = '${day(-1)}'`);
  await load(id);
  expect(await held()).toEqual([1, 0, 0, 1]);
  await api.sources.delete.mutate({ source: id });
});

test("a windowed query keeps its earlier windows when its key or a column's name changes", async () => {
  await origin.run(
    "CREATE TABLE ranks (who String, rank String, other String, day Date) ORDER BY who",
    `INSERT INTO ranks VALUES ('k1', 'low', '', '${day(-3)}'), ('k1', 'high', '', '${day(-2)}'), ('k2', 'high', '', '${day(-1)}')`,
  );
  const mapping = { type: "users", id: "who", tags: columns("rank") };
  let source = await create("ranks", "SELECT * FROM ranks WHERE day = {{day}}", mapping);
  await api.tasks.backfill.mutate({ task: `source:${source.id}`, from: day(-3), to: day(-1) });
  await settle(new Date());
  const keyedBy = (...key) => edit(source, { origin: { ...source.origin, key } });

  source = await keyedBy("who");
  await load(source.id);
  expect(await count(is("rank", "high"))).toBe(2);
  for (const key of [[], ["who", "other"]]) {
    await expect(keyedBy(...key)).rejects.toThrow("one window would stand for the whole source");
  }

  await origin.run("ALTER TABLE ranks RENAME COLUMN rank TO grade");
  await edit(source, {
    origin: { ...source.origin, columns: [] },
    mapping: { ...mapping, tags: [{ type: "column", column: "grade", tag: "rank" }] },
  });
  await load(source.id);
  expect(await count(is("rank", "high"))).toBe(2);
  await remove(source);
});
