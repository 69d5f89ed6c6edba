// Deliveries as tasks: "Down" leaves out the arm of "Up", so it must never run while that is unsettled.
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { systemActor } from "#kernel/actor/actor";
import { waitForJob } from "#kernel/jobs/wait";
import { toJson } from "#platform/db/json";
import { advanceWhenFree } from "#testing/scheduler";
import { startTestServer } from "#testing/server";
import { importCsv, resultOf } from "#testing/stores";
import { dismissRuns } from "./control";

let server;
let api;
let round = 0;
let up;
let down;

const below = (lt) => ({ type: "range", tag: "n", lt });
const without = (audience) => ({
  type: "except",
  include: { type: "all" },
  exclude: { type: "audience", audience },
});
const save = (name, root) => api.audiences.save.mutate({ name, rule: { version: 1, root } });
const hours = (count) =>
  new Date(Math.ceil(Date.now() / 86_400_000) * 86_400_000 + count * 3_600_000);

/** Which of the two start at that hour of tomorrow. */
async function tick(hour) {
  const ids = await advanceWhenFree(server.stores, hours(hour));
  const jobs = await Promise.all(ids.map((id) => waitForJob(server.stores, id)));
  return jobs.map(({ title }) => title.split(" ")[0]);
}

async function create(name, root, schedule) {
  await save(name, root);
  const arms = [{ name: "A", percent: 100 }];
  const created = await api.deliveries.create.mutate({
    name,
    audience: name,
    outputs: [{}],
    arms,
    schedule,
  });
  await resultOf(server.stores, created);
  return { ...created, name, task: `delivery:${created.id}` };
}

async function createBoth(upCron, downCron) {
  round++;
  up = await create(`Up ${round}`, below(30), { cron: upCron });
  down = await create(`Down ${round}`, without(`${up.name} · A`), { cron: downCron });
  // Whatever the time of day, the first moments are tomorrow's.
  await server.stores.db.task.updateMany({ data: { lastDueAt: hours(0) } });
}

const makeUpTooLarge = () => save(up.name, below(90));
const release = async () =>
  resultOf(server.stores, await api.deliveries.release.mutate({ id: up.id }));

beforeAll(async () => {
  server = await startTestServer();
  api = server.trpc;
  await api.workspace.update.mutate({ timeZone: "UTC" });
  await importCsv(
    server.stores,
    ["id,n", ...Array.from({ length: 400 }, (_, n) => `u${n},${n}`)].join("\n"),
  );
});
afterEach(async () => {
  for (const { id } of [down, up]) await api.deliveries.delete.mutate({ id });
});
afterAll(() => server.close());

test("a run waits however often the other is held, and then makes up for all its moments at once", async () => {
  await createBoth("0 6,12 * * *", "0 7 * * *");
  await makeUpTooLarge();
  expect([await tick(6), await tick(7), await tick(12), await tick(13)]).toEqual([
    ["Up"],
    [],
    ["Up"],
    [],
  ]);
  expect([await tick(30), await tick(32)]).toEqual([["Up"], []]);
  await release();
  expect([await tick(33), await tick(33), await tick(34)]).toEqual([["Down"], [], []]);
});

test("it waits for one that has no schedule and is held", async () => {
  await createBoth(null, "0 7 * * *");
  await makeUpTooLarge();
  await waitForJob(server.stores, (await api.deliveries.run.mutate({ id: up.id })).jobId);
  expect(await tick(7)).toEqual([]);
  await release();
  expect(await tick(7)).toEqual(["Down"]);
});

test.each([null, "0 23 * * *"])(
  "it still waits when the held one, with the schedule %s, is run again, cancelled and given up",
  async (cron) => {
    await createBoth(cron, "0 7 * * *");
    await makeUpTooLarge();
    const { jobId } = await api.deliveries.run.mutate({ id: up.id });
    await waitForJob(server.stores, jobId);
    expect(await tick(7)).toEqual([]);
    const again = await api.deliveries.run.mutate({ id: up.id });
    await waitForJob(server.stores, again.jobId);
    // Set afterwards, since a real cancellation might come too late.
    const data = { state: "cancelled", error: toJson(null) };
    await server.stores.db.job.update({ where: { id: again.jobId }, data });

    expect(await tick(7)).toEqual([]);
    await dismissRuns(server.stores, systemActor, up.task, hours(7));
    expect(await tick(7)).toEqual([]);
    await release();
    expect(await tick(7)).toEqual(["Down"]);
  },
);

test("it waits for a job that was retried by hand", async () => {
  await createBoth("0 23 * * *", "0 7 * * *");
  await tick(1);
  // In a lane that nothing runs, so that it stays queued.
  const where = { id: up.jobId };
  await server.stores.db.job.update({ where, data: { state: "queued", lane: "none" } });
  expect(await tick(7)).toEqual([]);
  await server.stores.db.job.update({ where, data: { state: "succeeded" } });
  expect(await tick(7)).toEqual(["Down"]);
});

test.each([
  [
    "its schedule is moved",
    () => api.deliveries.update.mutate({ id: down.id, schedule: { cron: "0 0 29 2 *" } }),
  ],
  ["it is given up", () => dismissRuns(server.stores, systemActor, down.task, hours(32))],
])("a run that waits is dropped when %s", async (_, drop) => {
  await createBoth("0 6 * * *", "0 7 * * *");
  await makeUpTooLarge();
  for (const hour of [6, 7, 30, 32]) expect(await tick(hour)).not.toContain("Down");
  await drop();
  await release();
  expect([await tick(33), await tick(33)]).toEqual([[], []]);
});

test("two that leave out each other's arms never start together", async () => {
  await createBoth("30 6 * * *", "0 6 * * *");
  await save(up.name, { type: "and", children: [below(30), without(`${down.name} · A`)] });
  expect([await tick(7), await tick(7), await tick(7)]).toEqual([["Up"], ["Down"], []]);
});

test("of two that read each other, the older waits while the younger is held, until that is mended", async () => {
  await createBoth("0 8 * * *", "0 6,9 * * *");
  await save(up.name, { type: "and", children: [below(30), without(`${down.name} · A`)] });
  const usual = without(`${up.name} · A`);
  await save(down.name, { type: "and", children: [below(40), usual] });
  expect([await tick(6), await tick(8)]).toEqual([["Down"], []]);
  await save(down.name, usual);
  expect([await tick(9), await tick(9)]).toEqual([["Down"], ["Up"]]);
  await save(up.name, below(30));
});

test("running a delivery's task, or giving it up, takes the scopes of its outputs", async () => {
  await createBoth("0 6 * * *", null);
  const output = { id: up.id, preset: "csv", columns: ["n"] };
  await resultOf(server.stores, await api.deliveries.addOutput.mutate(output));
  const { key } = await api.keys.create.mutate({
    name: "Narrow",
    scopes: ["data:write", "packages:write"],
  });
  for (const method of ["POST", "DELETE"]) {
    const response = await server.rest(method, `/tasks/${up.task}/runs`, undefined, { key });
    expect(await response.json()).toMatchObject({
      code: "auth.missingScope",
      params: { scope: "users:read" },
    });
  }
});
