import { once } from "node:events";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { openDatabase } from "#platform/db/open";
import { CorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import { useDirectories } from "#testing/directory";
import { copyEmptyDatabase } from "#testing/empty-database";
import { systemActor } from "../actor/actor";
import { claimNext, MAX_CRASHES, recoverCrashed } from "./claims";
import { cancelJob, retryJob } from "./control";
import { defineJob } from "./define";
import { enqueueJob } from "./enqueue";
import { readJob } from "./read";
import { startJobRunner } from "./runner";
import { createJobSignals } from "./signals";
import { waitForJob } from "./wait";

const newDirectory = useDirectories();
const runners = [];
let database;
let db;

beforeAll(async () => {
  const dataDirectory = newDirectory();
  await copyEmptyDatabase(dataDirectory);
  database = await openDatabase({
    dataDirectory,
    databaseUrl: process.env.CORRAL_TEST_DATABASE_URL,
  });
  db = database.db;
});
afterEach(async () => {
  await Promise.all(runners.splice(0).map((runner) => runner.stop()));
  await db.job.deleteMany();
  await db.verification.deleteMany();
});
afterAll(() => database.close());

/** An instance with signals of its own. One that is `shared` believes that there are others. */
function instance({ shared = false } = {}) {
  return {
    db,
    jobs: createJobSignals(),
    settings: { databaseUrl: shared ? "shared" : undefined },
    // Jobs ask the catalog only which tags are hidden, and here none is.
    catalog: { read: async () => ({}) },
  };
}

function run(stores, ...definitions) {
  runners.push(startJobRunner(stores, definitions));
  return runners.at(-1);
}

function job(work, { kind = "test", lane = "bulk" } = {}) {
  return defineJob({
    kind,
    lane,
    scope: "imports:write",
    input: z.object({ n: z.number() }),
    run: work,
  });
}

async function enqueue(stores, definition, n = 1) {
  const { jobId } = await enqueueJob(db, systemActor, definition, { n }, "A test");
  stores.jobs.wake();
  return jobId;
}

function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

async function untilAborted({ signal }) {
  if (!signal.aborted) await once(signal, "abort");
  signal.throwIfAborted();
}

const publish = (transaction) =>
  transaction.verification.create({
    data: { id: "published", identifier: "", value: "", expiresAt: new Date() },
  });
const reaches = (id, fields) => expect.poll(() => readJob(db, id)).toMatchObject(fields);

test("a job shows its progress, then its result", async () => {
  const stores = instance();
  const { open, opened } = gate();
  const definition = job(async ({ progress }, { n }) => {
    progress(0.4, notice("server.starting"));
    await opened;
    return { doubled: BigInt(n * 2) };
  });
  run(stores, definition);
  const id = await enqueue(stores, definition, 21);

  await reaches(id, { state: "running", progress: 0.4, step: { code: "server.starting" } });
  expect((await waitForJob(stores, id, { timeoutMs: 1 })).state).toBe("running");
  open();
  expect(await waitForJob(stores, id)).toMatchObject({
    state: "succeeded",
    progress: 1,
    result: { doubled: 42 },
  });
});

test("a foreseen error is stored with its cause, whatever text it quotes; a bug gives nothing away", async () => {
  const stores = instance();
  const definition = job(async (_context, { n }) => {
    throw n === 1
      ? new CorralError("request.invalid", { reason: "a\0b\ud800" })
      : new Error("private");
  });
  run(stores, definition);

  const foreseen = await waitForJob(stores, await enqueue(stores, definition, 1));
  const bug = await waitForJob(stores, await enqueue(stores, definition, 2));

  expect(foreseen).toMatchObject({
    state: "failed",
    error: { params: { reason: "a\uFFFDb\uFFFD" } },
  });
  expect(bug.error).toEqual(notice("internal"));
});

test("work that fails inside `finish` is rolled back with the success", async () => {
  const stores = instance();
  const definition = job(({ finish }) =>
    finish(async (transaction) => {
      await publish(transaction);
      throw new CorralError("files.missing");
    }),
  );
  run(stores, definition);

  expect((await waitForJob(stores, await enqueue(stores, definition))).state).toBe("failed");
  expect(await db.verification.count()).toBe(0);
});

test("loads run one at a time, and interactive jobs do not wait for them", async () => {
  const stores = instance();
  const load = job(untilAborted);
  const quick = job(async () => "done", { kind: "quick", lane: "interactive" });
  run(stores, load, quick);
  const first = await enqueue(stores, load);
  await reaches(first, { state: "running" });
  const second = await enqueue(stores, load);

  expect((await waitForJob(stores, await enqueue(stores, quick))).result).toBe("done");
  expect((await readJob(db, second)).state).toBe("queued");

  await cancelJob(stores, systemActor, first);
  await reaches(second, { state: "running" });
});

test("a cancelled attempt cannot publish, even if it ignores its signal and the job is retried", async () => {
  const stores = instance();
  const { open, opened } = gate();
  let attempts = 0;
  const definition = job(async ({ finish }) => {
    if (++attempts > 1) return "second";
    await opened;
    await finish(publish);
  });
  run(stores, definition);
  const id = await enqueue(stores, definition);
  await reaches(id, { state: "running" });

  await cancelJob(stores, systemActor, id);
  await retryJob(stores, systemActor, id);
  open();

  expect(await waitForJob(stores, id)).toMatchObject({ result: "second", attempts: 2 });
  expect(await db.verification.count()).toBe(0);
  await expect(cancelJob(stores, systemActor, id)).rejects.toMatchObject({
    code: "job.alreadyFinished",
  });
  await expect(retryJob(stores, systemActor, id)).rejects.toMatchObject({
    code: "job.notRetryable",
  });
});

test("a cancellation on one instance stops the job on another", async () => {
  const stores = instance({ shared: true });
  const stopped = gate();
  const definition = job((context) => untilAborted(context).finally(stopped.open));
  run(stores, definition);
  const id = await enqueue(stores, definition);
  await reaches(id, { state: "running" });

  await cancelJob(instance({ shared: true }), systemActor, id);

  await stopped.opened;
  expect((await readJob(db, id)).state).toBe("cancelled");
});

test("cancelling and retrying need the job's own scope", async () => {
  const stores = instance();
  const id = await enqueue(stores, job(untilAborted));
  const actor = { ...systemActor, scopes: ["jobs:write"] };

  await expect(cancelJob(stores, actor, id)).rejects.toThrow("imports:write");
  await cancelJob(stores, systemActor, id);
  await expect(retryJob(stores, actor, id)).rejects.toThrow("imports:write");
});

test("a clean stop puts a running job back, and is not counted as a crash", async () => {
  const stores = instance();
  const runner = run(stores, job(untilAborted));
  const id = await enqueue(stores, job(untilAborted));
  await reaches(id, { state: "running" });

  await runner.stop();

  expect(await db.job.findUnique({ where: { id } })).toMatchObject({ state: "queued", crashes: 0 });
});

test("a job whose server was killed runs again at the next start", async () => {
  const stores = instance();
  const definition = job(async () => "resumed");
  const id = await enqueue(stores, definition);
  await claimNext(db, "bulk", ["test"], []);

  run(stores, definition);

  expect(await waitForJob(stores, id)).toMatchObject({ result: "resumed", attempts: 2 });
});

test("another instance's job is taken over only when its lease has run out, and only so often", async () => {
  const id = await enqueue(instance(), job(untilAborted));

  for (let crash = 1; crash <= MAX_CRASHES; crash++) {
    expect((await claimNext(db, "bulk", ["test"], [])).attempt).toBe(crash);
    await recoverCrashed(db, [], false);
    expect((await readJob(db, id)).state).toBe("running");
    await db.job.update({ where: { id }, data: { leaseUntil: new Date(Date.now() - 1000) } });
    await recoverCrashed(db, [], false);
  }

  expect(await readJob(db, id)).toMatchObject({
    state: "failed",
    error: { code: "job.keptCrashing" },
  });
});

test("instances that share a queue run each job once", async () => {
  const ran = [];
  const definition = job(async (_context, { n }) => ran.push(n), { lane: "interactive" });
  const instances = [0, 1, 2].map(() => instance({ shared: true }));
  const numbers = Array.from({ length: 30 }, (_, n) => n);
  const ids = await Promise.all(numbers.map((n) => enqueue(instances[0], definition, n)));

  for (const stores of instances) run(stores, definition);
  await Promise.all(ids.map((id) => waitForJob(instances[0], id)));

  expect(ran.sort((a, b) => a - b)).toEqual(numbers);
});
