// What a source's scheduled run waits for, and what waits for it.
import { afterAll, describe, expect, test } from "vitest";
import { describeAllTasks } from "#admin/scheduler/read";
import { watchForIncidents } from "#admin/scheduler/watch";
import { at, columns, day, is, startWithWarehouse } from "#testing/query-sources";
import { advanceWhenFree } from "#testing/scheduler";
import { resultOf } from "#testing/stores";

const { server, origin, close, count, create, edit, load, remove, openAlerts, settle } =
  await startWithWarehouse();
const { stores, trpc: api } = server;
afterAll(close);

const task = async (id) => (await api.tasks.list.query()).tasks.find((each) => each.id === id);

test("a windowed query is backfilled, waits for its ready check, and holds up what is built on it", async () => {
  const order = (user, offset, total) => `('${user}', '${day(offset)} 12:00:00', ${total})`;
  await origin.run(
    "CREATE TABLE orders (user String, at DateTime('UTC'), total Decimal(9, 2)) ORDER BY at",
    "CREATE TABLE done (day Date) ORDER BY day",
    `INSERT INTO orders VALUES ${[order("a", -3, 10), order("a", -2, 10), order("b", -2, 7.5), order("b", -2, 7.5), order("c", 0, 1)]}`,
    `INSERT INTO done VALUES ('${day(-3)}'), ('${day(-2)}'), ('${day(-1)}')`,
  );
  const source = await create(
    "Orders",
    "SELECT * FROM orders WHERE at >= {{start}} AND at < {{end}}",
    { type: "events", id: "user", time: "at", eventName: "order" },
    {
      cron: "0 0 * * *",
      ready: {
        type: "query",
        connection: "dw",
        query: "SELECT count() FROM done WHERE day = '{{day}}'",
      },
    },
  );
  const id = `source:${source.id}`;
  const spent = (gte) => ({ type: "event", event: "order", measure: { sum: "total" }, gte });
  expect(await api.tasks.backfill.mutate({ task: id, from: day(-3), to: day(-2) })).toEqual({
    runs: 2,
  });
  expect(await settle(new Date())).toBe(2);
  expect([await count(spent(15)), await count(spent(16)), await count(spent(21))]).toEqual([
    2, 1, 0,
  ]);

  // A window that is run again takes the place of its earlier rows.
  await origin.run("DELETE FROM orders WHERE user = 'b'");
  await api.tasks.backfill.mutate({ task: id, from: day(-2), to: day(-2) });
  await settle(new Date());
  expect([await count(spent(1)), await count(spent(20)), await count(spent(21))]).toEqual([
    1, 1, 0,
  ]);

  await resultOf(
    stores,
    await api.behaviours.create.mutate({
      key: "orders",
      cron: "0 0 * * *",
      definition: { event: "order", aggregate: "count" },
    }),
  );
  const buyers = await api.audiences.save.mutate({
    name: "Buyers",
    rule: { version: 1, root: { type: "range", tag: "orders", gte: 1 } },
  });
  await api.snapshots.setSchedule.mutate({
    audience: "Buyers",
    cron: "0 0 * * *",
    onChange: false,
  });
  const tag = (await api.tasks.list.query()).tasks.find(({ kind }) => kind === "tag").id;
  expect(await settle(at(1, 1))).toBe(0);
  expect(await advanceWhenFree(stores, at(1, 6))).toEqual([]);
  expect(await task(id)).toMatchObject({ state: "waiting", reason: { code: "source.notReady" } });
  expect(await task(tag)).toMatchObject({
    state: "waiting",
    reason: { params: { name: "Orders" } },
  });
  await watchForIncidents(stores, at(1, 61));
  expect((await openAlerts()).map(({ name, reason }) => `${name} ${reason.code}`).sort()).toEqual([
    "Buyers alert.late",
    "Orders alert.late",
    "orders alert.late",
  ]);

  // Ready, but broken: it is tried again, and the graph shows what that affects.
  await origin.run(`INSERT INTO done VALUES ('${day(0)}')`, "RENAME TABLE orders TO moved");
  expect(await settle(at(1, 62))).toBe(1);
  await watchForIncidents(stores, at(1, 62));
  const { nodes } = await api.tasks.lineage.query();
  expect(nodes.find((node) => node.id === id).health).toBe("broken");
  expect(nodes.filter(({ affectedBy }) => affectedBy.includes(id)).map((node) => node.id)).toEqual([
    "event:order",
    tag,
    `audience:${buyers.id}`,
  ]);
  await origin.run("RENAME TABLE moved TO orders");
  expect(await settle(at(1, 62))).toBe(0);
  // The source, the behaviour tag, and the audience.
  expect(await settle(at(1, 64))).toBe(3);
  expect(await count({ type: "audience", audience: "Buyers" })).toBe(2);
  await watchForIncidents(stores, at(1, 65));
  expect(await openAlerts()).toEqual([]);
  expect((await api.tasks.runs.query({ task: id })).runs[0]).toMatchObject({
    state: "succeeded",
    attempts: 2,
    start: at(0).toISOString(),
  });
});

test("scheduled work makes way for the canvas, but not for ever", async () => {
  stores.memory.editedAt = Number.POSITIVE_INFINITY;
  await origin.run(`INSERT INTO done VALUES ('${day(1)}')`);
  expect(await settle(at(2, 1))).toBe(0);
  expect(
    (await api.tasks.list.query()).tasks.find(({ name }) => name === "Orders").reason.code,
  ).toBe("task.engineBusy");
  expect(await settle(at(2, 7))).toBe(1);
  stores.memory.editedAt = 0;
});

test("a window that never gets ready does not hold up a whole table for ever", async () => {
  const ready = { type: "query", connection: "dw", query: `SELECT {{day}} > '${day(0)}'` };
  const mapping = { type: "users", id: "id", tags: columns("stuck") };
  const { id } = await create("stuck", "SELECT 's' AS id, 'no' AS stuck", mapping, {
    cron: "0 0 * * *",
    ready,
  });
  await settle(at(1, 1));
  expect(await task(`source:${id}`)).toMatchObject({ reason: { code: "source.notReady" } });
  await settle(at(2, 1));
  expect(await count(is("stuck", "no"))).toBe(1);
  await api.sources.delete.mutate({ source: id });
});

describe("a run waits for its inputs", () => {
  const cron = "0 0 * * *";
  const mapping = (tag) => ({ type: "users", id: "id", tags: columns(tag) });
  const scheduled = async (tag) => {
    await api.audiences.save.mutate({
      name: tag,
      rule: { version: 1, root: { type: "has", tag } },
    });
    await api.snapshots.setSchedule.mutate({ audience: tag, cron, onChange: false });
  };
  const waitOf = async (name, now) =>
    (await describeAllTasks(stores, now)).find((each) => each.name === name).reason;

  test("up to the newest moment after an outage", async () => {
    const query = `SELECT 's' AS id, {{day}} AS seen`;
    const ready = { type: "query", connection: "dw", query: `SELECT {{day}} < '${day(2)}'` };
    const source = await create("Daily", query, mapping("seen"), { cron, ready });
    await load(source.id);
    await scheduled("seen");
    await settle(at(3, 1));
    expect(await waitOf("seen", at(3, 1))).toMatchObject({ params: { name: "Daily" } });
    await edit(source, { origin: { ...source.origin, ready: undefined } });
    await settle(at(3, 2));
    expect(await waitOf("seen", at(3, 2))).toBeNull();
    await remove(source);
  });

  test("from each source of a tag, however often one has failed", async () => {
    await origin.run("CREATE TABLE frail ENGINE = Memory AS SELECT 's' AS id, 'a' AS shared");
    const frail = await create("Frail", "SELECT * FROM frail", mapping("shared"), { cron });
    const other = await create("Other", "SELECT 't' AS id, 'b' AS shared", mapping("shared"));
    await load(frail.id);
    await load(other.id);
    await scheduled("shared");
    await origin.run("DROP TABLE frail");
    for (const offset of [1, 2]) {
      for (const minutes of [1, 3, 9, 40, 161]) await settle(at(offset, minutes));
      expect(await waitOf("shared", at(offset, 162))).toMatchObject({
        code: "task.inputFailed",
        params: { name: "Frail" },
      });
    }
    await remove(frail, other);
  });
});
