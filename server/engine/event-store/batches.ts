// Events are written under a batch number, and count once its row in `EventBatch` is deleted. The numbers are also
// a queue: tracking flushes go one at a time, and make way for whoever publishes.
import { setTimeout as sleep } from "node:timers/promises";
import { databaseNow, Lease } from "#platform/db/lease";
import type { Database, Transaction } from "#platform/db/types";
import { log } from "#platform/runtime/log";
import { BATCHED_TABLES } from "#platform/warehouse/event-schema";
import { array, raw, sql, unionAll } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { CorralError } from "#shared/errors";

type Kind = "intake" | "import" | "hold";

interface BatchStores {
  readonly db: Database;
  readonly warehouse: Warehouse;
}

export interface Batch {
  readonly number: number;
  /** Part of the transaction that changes the catalog. */
  commit(transaction: Transaction): Promise<void>;
}

const WAITS_FOR: Record<Kind, Kind[]> = {
  intake: ["intake", "hold"],
  hold: ["intake"],
  import: [],
};

/** Others wait behind a batch whose writer has died, so its lease is short. Nobody waits for an import. */
const QUEUE_LEASE = new Lease(10_000, 2000);
const IMPORT_LEASE = new Lease(10 * 60_000, 60_000);
const WAIT_MS = 25;
/** An abandoned batch is deleted after this long, when no statement of its dead writer can still be adding rows. */
const CLEAN_AFTER_MS = 60 * 60_000;

const reconciled = new WeakSet<Warehouse>();

/** A restored backup may hold rows that were written after its metadata was copied. */
async function hideUnrecorded({ db, warehouse }: BatchStores): Promise<void> {
  const { eventBatches: known } = await db.workspace.findFirstOrThrow();
  const rows = await warehouse.rowsOfEveryShard<{ number: number }>(
    unionAll(
      BATCHED_TABLES.map(
        (table) => sql`SELECT DISTINCT batch AS number FROM ${raw(table)} WHERE batch > ${known}`,
      ),
    ),
  );
  if (rows.length === 0) return;
  await db.$transaction(async (transaction) => {
    const [{ last } = { last: 0 }] = await transaction.$queryRaw<
      { last: number }[]
    >`SELECT "eventBatches" AS last FROM "Workspace" FOR UPDATE`;
    const numbers = [...new Set(rows.map(({ number }) => number))].filter((each) => each > last);
    for (const number of numbers) await hideBatch(transaction, number);
    await transaction.workspace.updateMany({ data: { eventBatches: Math.max(last, ...numbers) } });
  });
}

/** From the next catalog on, the batch's rows do not count. In time they are deleted. */
export async function hideBatch(transaction: Transaction, number: number): Promise<void> {
  await transaction.eventBatch.create({
    data: { number, kind: "import", abandoned: true, leaseUntil: await databaseNow(transaction) },
  });
}

async function awaitEarlierBatches(
  db: Database,
  number: number,
  kinds: Kind[],
  signal: AbortSignal,
): Promise<void> {
  const earlier = { number: { lt: number }, kind: { in: kinds }, abandoned: false };
  while ((await db.eventBatch.count({ where: earlier })) > 0) {
    await sleep(WAIT_MS, undefined, { signal });
    await db.eventBatch.updateMany({
      where: { ...earlier, leaseUntil: { lt: await databaseNow(db) } },
      data: { abandoned: true },
    });
  }
}

export async function withBatch<Result>(
  stores: BatchStores,
  kind: Kind,
  signal: AbortSignal,
  work: (batch: Batch) => Promise<Result>,
  waitsFor = WAITS_FOR[kind],
): Promise<Result> {
  const { db, warehouse } = stores;
  if (!reconciled.has(warehouse)) await hideUnrecorded(stores);
  reconciled.add(warehouse);

  const lease = kind === "import" ? IMPORT_LEASE : QUEUE_LEASE;
  const { number } = await db.$transaction(async (transaction) => {
    const { eventBatches } = await transaction.workspace.update({
      where: { id: 1 },
      data: { eventBatches: { increment: 1 } },
    });
    return transaction.eventBatch.create({
      data: { number: eventBatches, kind, leaseUntil: await lease.end(transaction) },
    });
  });
  const own = { number, abandoned: false };
  const warn = (error: unknown): void =>
    log.warn({ err: error }, "A batch of events was not updated");
  const stopRenewing = lease.keep(db, (leaseUntil) =>
    db.eventBatch.updateMany({ where: own, data: { leaseUntil } }),
  );
  const abandon = (leaseUntil?: Date): Promise<unknown> =>
    db.eventBatch.updateMany({ where: own, data: { abandoned: true, leaseUntil } }).catch(warn);
  let isCommitted = false;
  try {
    await awaitEarlierBatches(db, number, waitsFor, signal);
    const result = await work({
      number,
      async commit(transaction) {
        const { count } = await transaction.eventBatch.deleteMany({ where: own });
        if (count === 0) throw new CorralError("version.expired");
        isCommitted = true;
      },
    });
    if (kind === "hold") await db.eventBatch.deleteMany({ where: { number } }).catch(warn);
    // Work that has ended well is writing nothing more, so its rows can be deleted at once.
    else if (!isCommitted) await abandon(new Date(0));
    return result;
  } catch (error) {
    await abandon();
    throw error;
  } finally {
    stopRenewing();
  }
}

/**
 * Makes tracking wait while `work` runs. Tracking publishes several times a second, and would otherwise overtake
 * slower work for ever.
 */
export function holdingTracking<Result>(
  { stores, signal }: { stores: BatchStores; signal: AbortSignal },
  work: () => Promise<Result>,
  isStream = false,
): Promise<Result> {
  // A stream's update would overtake slower work too, so it queues as tracking does.
  return withBatch(stores, "hold", signal, work, WAITS_FOR[isStream ? "intake" : "hold"]);
}

/** Deletes the rows of batches that will never count. */
export async function cleanBatches({ db, warehouse }: BatchStores, now: Date): Promise<void> {
  const dead = { leaseUntil: { lt: new Date(now.getTime() - CLEAN_AFTER_MS) } };
  await db.eventBatch.updateMany({ where: dead, data: { abandoned: true } });
  const batches = await db.eventBatch.findMany({ where: { ...dead, abandoned: true } });
  const numbers = batches.flatMap(({ number, kind }) => (kind === "hold" ? [] : number));
  const written = array("UInt32", numbers);
  for (const table of numbers.length > 0 ? BATCHED_TABLES : []) {
    await warehouse.runOnEveryShard(
      sql`ALTER TABLE ${raw(table)} DELETE WHERE batch IN ${written} OR generation IN ${written} OR mirror IN ${written}`,
      { settings: { mutations_sync: 1 } },
    );
  }
  await db.eventBatch.deleteMany({
    where: { number: { in: batches.map(({ number }) => number) } },
  });
}
