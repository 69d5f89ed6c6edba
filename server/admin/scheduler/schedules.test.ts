import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { waitForJob } from "#kernel/jobs/wait";
import { nextMoment } from "#kernel/tasks/cron";
import { sendDueCalls } from "#kernel/webhooks/send";
import { stampOfAudience } from "#library/audiences/state";
import { packageLines } from "#testing/packages";
import { advanceWhenFree } from "#testing/scheduler";
import { startTestServer } from "#testing/server";
import { importCsv, importEventsCsv, resultOf } from "#testing/stores";
import { watchForIncidents } from "./watch";

const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000);
let server;
let api;

const save = (name, root) => api.audiences.save.mutate({ name, rule: { version: 1, root } });

/** One look by the scheduler. Returns the runs that it started, once they have ended. */
async function tick(now) {
  const ids = await advanceWhenFree(server.stores, now);
  return Promise.all(ids.map((id) => waitForJob(server.stores, id)));
}

beforeAll(async () => {
  server = await startTestServer();
  api = server.trpc;
  await importCsv(server.stores, "id,plan,city\na,paid,Oslo\nb,paid,Rome\nc,free,Rome");
  await save("Paid", { type: "tag", tag: "plan", in: ["paid"] });
});
afterAll(() => server.close());

test("a cron expression follows the zone's clock across a change to summer time", () => {
  const next = (after) => nextMoment("0 6 * * *", "Europe/Berlin", new Date(after)).toISOString();
  expect(next("2027-03-26T12:00Z")).toBe("2027-03-27T05:00:00.000Z");
  expect(next("2027-03-27T12:00Z")).toBe("2027-03-28T04:00:00.000Z");
});

test("an audience runs at its hour in the workspace's zone, once however many were missed", async () => {
  await api.workspace.update.mutate({ timeZone: "Asia/Shanghai" });
  const { nextAt } = await api.snapshots.setSchedule.mutate({
    audience: "Paid",
    cron: "30 6 * * *",
  });
  expect(nextAt).toMatch(/T22:30:00/);
  expect(await tick(new Date(Date.parse(nextAt) - 1000))).toEqual([]);
  const late = inMinutes(5 * 24 * 60);
  const seenByTwo = await Promise.all([tick(late), tick(late)]);
  expect(seenByTwo.flat()).toMatchObject([{ result: { members: 2, entered: 2, exited: 0 } }]);
  expect(await tick(late)).toEqual([]);
});

test("an audience runs when data that it reads changes, and not for other data", async () => {
  await api.snapshots.setSchedule.mutate({ audience: "Paid", onChange: true });
  await importCsv(server.stores, "id,city\na,Lima");
  expect(await tick()).toEqual([]);
  await importCsv(server.stores, "id,plan\na,free\nc,paid\nd,paid");
  expect(await tick()).toMatchObject([{ result: { members: 3, entered: 2, exited: 1 } }]);
  expect(await tick()).toEqual([]);
  await api.snapshots.setSchedule.mutate({ audience: "Paid" });
});

test("and when other users take the place of as many who were rolled back or erased", async () => {
  await save("Unpaid", { type: "not", child: { type: "has", tag: "plan" } });
  const stamp = async () => {
    const catalog = await server.stores.catalog.read();
    return stampOfAudience(catalog, catalog.requireAudience("Unpaid"));
  };
  const run = async (path, body = {}) =>
    resultOf(server.stores, await (await server.rest("POST", path, body)).json());

  const { jobId } = await importCsv(server.stores, "id,city\nx,Lima");
  const stamps = [await stamp()];
  expect(await run(`/imports/${jobId}/rollback`)).toMatchObject({ removedUsers: 1 });
  await importCsv(server.stores, "id,city\ny,Lima");
  stamps.push(await stamp());
  await resultOf(server.stores, { jobId: (await run("/erasures", { ids: ["y"] })).purgeJobId });
  await importCsv(server.stores, "id,city\nz,Lima");
  stamps.push(await stamp());
  expect(new Set(stamps).size).toBe(3);
});

test("a delivery that reads another's arm runs after it", async () => {
  const create = async (request) =>
    resultOf(server.stores, await api.deliveries.create.mutate({ outputs: [{}], ...request }));
  const schedule = { cron: "0 * * * *" };
  // It is made first, so that the order cannot come from age.
  await save("Reached", { type: "has", tag: "city" });
  await create({ name: "Follow-up", audience: "Reached", schedule });
  await create({ name: "First", audience: "Paid", arms: [{ name: "A", percent: 100 }], schedule });
  await save("Reached", { type: "audience", audience: "First · A" });
  await importCsv(server.stores, "id,plan\ne,paid");

  const due = inMinutes(61);
  expect(await tick(due)).toMatchObject([{ title: "First" }]);
  expect(await tick(due)).toMatchObject([{ title: "Follow-up", result: { members: 4 } }]);
  for (const id of ["Follow-up", "First"]) await api.deliveries.delete.mutate({ id });
});

test("two deliveries that each leave out the other's arm take turns", async () => {
  const schedule = { cron: "0 * * * *" };
  const everyone = { type: "has", tag: "city" };
  for (const name of ["Left", "Right"]) {
    await save(name, everyone);
    const draft = {
      name,
      audience: name,
      outputs: [{}],
      arms: [{ name: "A", percent: 100 }],
      schedule,
    };
    await resultOf(
      server.stores,
      await api.deliveries.create.mutate({ ...draft, bounds: { shrink: null } }),
    );
  }
  const without = (audience) => ({
    type: "except",
    include: everyone,
    exclude: { type: "audience", audience },
  });
  await save("Left", without("Right · A"));
  await save("Right", without("Left · A"));

  const due = inMinutes(61);
  expect(await tick(due)).toMatchObject([{ title: "Left" }]);
  expect(await tick(due)).toMatchObject([{ title: "Right" }]);
  expect(await tick(due)).toEqual([]);
  for (const id of ["Left", "Right"]) await api.deliveries.delete.mutate({ id });
});

test("a delivery is a task like any other, with its runs on record", async () => {
  const draft = { name: "Feed", audience: "Paid", outputs: [{}], schedule: { onChange: true } };
  const created = await api.deliveries.create.mutate(draft);
  await resultOf(server.stores, created);
  const task = `delivery:${created.id}`;
  await api.deliveries.update.mutate({ id: "Feed", limit: 3 });
  expect(await tick()).toMatchObject([{ title: "Feed", result: { members: 3 } }]);

  const { key } = await api.keys.create.mutate({ name: "Data", scopes: ["data:write"] });
  const refused = await server.rest("POST", `/tasks/${task}/runs`, {}, { key });
  expect(await refused.json()).toMatchObject({ code: "auth.missingScope" });
  await tick();
  await api.tasks.run.mutate({ task });
  expect(await tick()).toMatchObject([{ title: "Feed" }]);
  expect(await tick()).toEqual([]);

  expect((await api.tasks.list.query()).tasks).toMatchObject([
    { id: task, onChange: true, state: "idle" },
  ]);
  expect((await api.tasks.runs.query({ task })).runs).toMatchObject(
    ["manual", "change", "manual"].map((cause) => ({ cause, state: "succeeded" })),
  );
  await api.deliveries.delete.mutate({ id: "Feed" });
});

test("a delivery that waits for a restricted column does not give the tag's name away", async () => {
  await importEventsCsv(server.stores, "id,time,event\na,2024-03-01,visit");
  const definition = { event: "visit", aggregate: "count" };
  const schedule = { cron: "0 * * * *" };
  await resultOf(
    server.stores,
    await api.behaviours.create.mutate({
      key: "t1",
      name: "Clinic visits",
      definition,
      ...schedule,
    }),
  );
  await api.tags.update.mutate({ key: "t1", restricted: true });
  const outputs = [{ preset: "csv", columns: ["t1"] }];
  const created = await api.deliveries.create.mutate({
    name: "Feed",
    audience: "Paid",
    outputs,
    schedule,
  });
  await resultOf(server.stores, created);
  const { key } = await api.keys.create.mutate({ name: "Watcher", scopes: ["data:read"] });
  const paths = ["/tasks", `/tasks/delivery:${created.id}/runs`, "/alerts", "/lineage"];
  const naming = async (options) => {
    const texts = await Promise.all(
      paths.map(async (path) => (await server.rest("GET", path, undefined, options)).text()),
    );
    return paths.filter((_, index) => texts[index].includes("Clinic visits"));
  };

  await tick(inMinutes(61));
  await watchForIncidents(server.stores, inMinutes(200));
  expect(await naming()).toEqual(paths);
  expect(await naming({ key })).toEqual([]);
  await api.deliveries.delete.mutate({ id: "Feed" });
  await api.tags.delete.mutate({ key: "t1" });
});

test("an audience that was archived after a failed run catches up when it comes back", async () => {
  const audience = "Shelved";
  await save(audience, { type: "has", tag: "plan" });
  await api.snapshots.setSchedule.mutate({ audience, onChange: true });
  const [{ id }] = await tick();
  const { db } = server.stores;
  await db.job.update({
    where: { id },
    data: { state: "failed", error: { code: "internal", params: {}, message: "" } },
  });
  await db.schedule.updateMany({ where: { jobId: id }, data: { stamp: null } });

  await api.audiences.edit.mutate({ audience, archived: true });
  expect(await tick()).toEqual([]);
  await api.audiences.edit.mutate({ audience, archived: false });
  expect(await tick()).toMatchObject([{ title: audience, state: "succeeded" }]);
  await api.audiences.delete.mutate({ audience });
});

describe("a webhook", () => {
  const received = [];
  let status = 200;
  let webhook;
  const receiver = createServer(async (request, response) => {
    received.push({ headers: request.headers, body: await text(request) });
    response.writeHead(status).end();
  });

  beforeAll(async () => {
    await once(receiver.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${receiver.address().port}/hook`;
    webhook = await api.webhooks.create.mutate({ url });
  });
  afterAll(() => receiver.close());

  test("announces a package, signed, and again after a pause until it is accepted", async () => {
    status = 500;
    const { id } = await packageLines(server.stores, { audience: "Paid" });
    const countAfter = async (minutes) => {
      await sendDueCalls(server.stores, inMinutes(minutes));
      return received.length;
    };
    expect([await countAfter(0), await countAfter(0)]).toEqual([1, 1]);
    status = 204;
    expect([await countAfter(1), await countAfter(600)]).toEqual([2, 2]);

    const [first, { headers, body }] = received.splice(0);
    const key = Buffer.from(webhook.secret.replace("whsec_", ""), "base64");
    const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
    expect(headers["webhook-signature"]).toBe(
      `v1,${createHmac("sha256", key).update(signed).digest("base64")}`,
    );
    expect(headers["webhook-id"]).toBe(first.headers["webhook-id"]);
    expect(JSON.parse(body)).toMatchObject({
      type: "package.ready",
      data: { packageId: id, lines: 4 },
    });
  });

  test("announces a run whose workers kept being killed, which is tried again ever more slowly", async () => {
    const { db } = server.stores;
    await api.snapshots.setSchedule.mutate({ audience: "Paid", onChange: true });
    await importCsv(server.stores, "id,plan\nf,paid");
    async function killRepeatedly({ id }) {
      // As a server leaves its job when it is killed for the last time that is forgiven.
      await db.job.update({
        where: { id },
        data: { state: "running", crashes: 100, leaseUntil: new Date(0), finishedAt: null },
      });
      server.stores.jobs.wake();
      expect((await waitForJob(server.stores, id)).state).toBe("failed");
    }

    await killRepeatedly((await tick())[0]);
    await sendDueCalls(server.stores, inMinutes(0.1));
    expect(received.map(({ body }) => JSON.parse(body))).toMatchObject([
      { type: "refresh.failed", data: { name: "Paid" } },
    ]);
    expect(await api.snapshots.schedule.query({ audience: "Paid" })).toMatchObject({
      running: false,
      failures: 1,
    });
    await db.taskRun.updateMany({ where: { state: "running" }, data: { attempts: 2 } });
    expect(await tick()).toEqual([]);
    expect(await tick(inMinutes(2))).toEqual([]);
    expect(await tick(inMinutes(6))).toMatchObject([{ state: "succeeded" }]);
    expect((await api.snapshots.schedule.query({ audience: "Paid" })).failures).toBe(0);
  });

  test("is set by admins only", async () => {
    const { cookie } = await server.signUp("operator@example.com", "operator");
    const headers = { cookie, origin: server.url };
    const response = await server.rest(
      "POST",
      "/webhooks",
      { url: webhook.url },
      { key: null, headers },
    );
    expect(await response.json()).toMatchObject({ code: "auth.missingScope" });
  });
});
