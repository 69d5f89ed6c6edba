// Two instances share PostgreSQL, whose clock is true. Each step runs under the clock of one of them.

import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { openStores } from "#admin/workspace/open-stores";
import { withCodeBatch } from "#engine/dictionary/allocator";
import { withBatch } from "#engine/event-store/batches";
import * as upkeep from "#ingest/sources/copies/upkeep";
import { CopyWriter } from "#ingest/sources/copies/writer";
import { startFollowing } from "#ingest/sources/streams/supervisor";
import { syncRedisCopy } from "#insight/metrics/redis-copy";
import { keepAllocation, retireAllocation, withAllocation } from "#kernel/allocations/draft";
import { claimNext, recoverCrashed } from "#kernel/jobs/claims";
import { collect } from "#main/boot/collect";
import { useDirectories } from "#testing/directory";
import { startPostgres } from "#testing/services/postgres";
import { readSettings } from "../config/settings";
import { databaseNow } from "./lease";

const DAY_MS = 86_400_000;
const PATIENCE = { timeout: 20_000 };
const newDirectory = useDirectories();
const forever = new AbortController().signal;
let postgres;
let stores;
let db;

function setClock(skewMs) {
  vi.useRealTimers();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + skewMs, shouldAdvanceTime: true });
}

/** Gives up at its second wait, by when it has looked at the lease in its way. */
function impatient() {
  const controller = new AbortController();
  const { signal } = controller;
  const listen = signal.addEventListener.bind(signal);
  let waits = 0;
  signal.addEventListener = (...given) => {
    listen(...given);
    if (++waits === 2) controller.abort();
  };
  return signal;
}

/** A stream that is ready to be followed. Its follower waits until it is stopped, and reaches for no server. */
async function createStream(name, lease = {}) {
  vi.spyOn(upkeep, "claimTurn").mockResolvedValue(1);
  vi.spyOn(CopyWriter, "open").mockImplementation((_stores, _definition, _copy, _turn, signal) =>
    sleep(DAY_MS, undefined, { signal }),
  );
  const columns = [{ name: "id", type: "text" }];
  const counts = { revision: 1, received: 0, published: 0, firstRows: 0, rows: 0 };
  const source = await db.source.create({
    data: {
      name,
      foldedName: name,
      origin: { type: "table", connection: "shop", table: "items", columns, key: ["id"] },
      mapping: { type: "lookup", table: "items", key: "id" },
      copy: { version: 1, identity: "", columns, voided: [], ...counts },
      position: {},
      createdBy: "",
      ...lease,
    },
  });
  onTestFinished(() => db.source.delete({ where: { id: source.id } }));
  return source;
}

/** Runs an instance until it has looked for streams to follow. */
async function lookForStreams() {
  const $queryRaw = vi.fn((...statement) => db.$queryRaw(...statement));
  const instance = startFollowing({ ...stores, db: { source: db.source, $queryRaw } });
  onTestFinished(() => instance.stop());
  const hasLooked = () => $queryRaw.mock.calls.some(([text]) => text[0].includes("SET follower"));
  await expect.poll(hasLooked, PATIENCE).toBe(true);
  await Promise.all($queryRaw.mock.results.map(({ value }) => value));
}

beforeAll(async () => {
  postgres = await startPostgres();
  stores = await openStores(
    readSettings(
      { dataDirectory: newDirectory() },
      { DATABASE_URL: postgres.url, CORRAL_SECRET: "s".repeat(40) },
    ),
  );
  ({ db } = stores);
});
afterEach(() => vi.useRealTimers());
afterAll(async () => {
  await stores?.close();
  await postgres.stop();
});

describe.each([
  ["the holder's clock is a day slow", -DAY_MS, 0],
  ["the other's clock is a day fast", 0, DAY_MS],
])("when %s, the other does not take", (_, holder, other) => {
  test("a batch of codes", async () => {
    setClock(holder);
    const codes = await withCodeBatch(db, 5, forever, async () => {
      setClock(other);
      await expect(withCodeBatch(db, 5, impatient(), async () => 5)).rejects.toThrow("aborted");
      return 5;
    });
    expect(codes.to - codes.from).toBe(5);
  });

  test("a batch of events", async () => {
    setClock(holder);
    await withBatch(stores, "intake", forever, async (batch) => {
      setClock(other);
      await expect(withBatch(stores, "intake", impatient(), async () => {})).rejects.toThrow(
        "aborted",
      );
      await collect(stores);
      await expect(db.$transaction(batch.commit)).resolves.toBeUndefined();
    });
  });

  test("an allocation that is being written, or that readers may still hold", async () => {
    setClock(holder);
    const id = await withAllocation(stores, "members", async (allocation) => {
      setClock(other);
      await collect(stores);
      setClock(holder);
      await keepAllocation(db, allocation, 0);
      await retireAllocation(db, allocation);
      return allocation;
    });
    setClock(other);
    await collect(stores);
    expect(await db.allocation.count({ where: { id } })).toBe(1);
  });

  test("a job", async () => {
    setClock(holder);
    await db.job.create({
      data: { kind: "k", lane: "bulk", scope: "data:write", title: "", input: {}, actor: {} },
    });
    const { id } = await claimNext(db, "bulk", ["k"], []);
    setClock(other);
    await recoverCrashed(db, [], false);
    expect(await db.job.delete({ where: { id } })).toMatchObject({ state: "running", crashes: 0 });
  });

  test("a stream", async () => {
    const { id } = await createStream(`stream ${holder}`);
    const readLease = () =>
      db.source.findUnique({ where: { id }, select: { follower: true, leaseUntil: true } });
    setClock(holder);
    const holding = startFollowing(stores);
    onTestFinished(() => holding.stop());
    await expect.poll(async () => (await readLease()).follower, PATIENCE).not.toBeNull();
    const taken = await readLease();
    await expect.poll(readLease, PATIENCE).not.toEqual(taken);
    for (const { leaseUntil } of [taken, await readLease()]) {
      expect(leaseUntil.getTime()).toBeGreaterThan((await databaseNow(db)).getTime());
    }

    setClock(other);
    await lookForStreams();
    expect((await readLease()).follower).toBe(taken.follower);
  });

  test("a Redis copy that rests after a failure", async () => {
    const name = `redis ${holder}`;
    // Its settings cannot be read, so the write fails without reaching for any server.
    const connection = { create: { name, foldedName: name, settings: {}, createdBy: "" } };
    const { id } = await db.redisCopy.create({ data: { prefix: "p", connection } });
    setClock(holder);
    expect(await syncRedisCopy(stores, id, forever)).toBe(true);
    setClock(other);
    expect(await syncRedisCopy(stores, id, forever)).toBe(false);
  });
});

test("an instance whose clock is slow still takes over from one that has died", async () => {
  const last = await db.codeBatch.findFirst({ orderBy: { firstCode: "desc" } });
  const firstCode = Number((last?.firstCode ?? 0n) + (last?.size ?? 0n));
  await db.codeBatch.create({
    data: { firstCode, size: 5, state: "open", leaseUntil: new Date(Date.now() - 1000) },
  });
  setClock(-DAY_MS);
  expect(await withCodeBatch(db, 5, impatient(), async () => 5)).toEqual({
    from: firstCode + 5,
    to: firstCode + 10,
  });
});

test("an instance whose clock is slow still takes a stream from one that has died", async () => {
  const dead = { follower: "dead", leaseUntil: new Date(Date.now() - 1000) };
  const { id } = await createStream("abandoned", dead);
  setClock(-DAY_MS);
  await lookForStreams();
  const { follower } = await db.source.findUnique({ where: { id } });
  expect([null, "dead"]).not.toContain(follower);
});
