import { setTimeout as sleep } from "node:timers/promises";
import { databaseNow, Lease } from "#platform/db/lease";
import type { Database, Transaction } from "#platform/db/types";
import { log } from "#platform/runtime/log";
import type { CodeRange } from "#platform/warehouse/buckets";
import { CorralError } from "#shared/errors";

const LEASE = new Lease(15_000, 3000);
const WAIT_MS = 50;
const CODE_LIMIT = 2 ** 32 - 1;
const ALLOCATOR_LOCK = 7_310_001;

function underAllocatorLock<Result>(
  db: Database,
  work: (transaction: Transaction) => Promise<Result>,
): Promise<Result> {
  return db.$transaction(async (transaction) => {
    await transaction.$executeRaw`SELECT pg_advisory_xact_lock(${ALLOCATOR_LOCK})`;
    return work(transaction);
  });
}

/** The codes that are part of the dictionary. Rows with any other code are ignored. */
export async function committedCodes(db: Database): Promise<CodeRange[]> {
  const batches = await db.codeBatch.findMany({
    where: { state: "committed" },
    orderBy: { firstCode: "asc" },
  });
  return batches.map(({ firstCode, size }) => ({
    from: Number(firstCode),
    to: Number(firstCode + size),
  }));
}

/** Returns the first code, or nothing while another writer's batch is open. */
async function tryToOpen(transaction: Transaction, size: number): Promise<number | undefined> {
  const last = await transaction.codeBatch.findFirst({ orderBy: { firstCode: "desc" } });
  if (last?.state === "open") {
    if (last.leaseUntil > (await databaseNow(transaction))) return undefined;
    await transaction.codeBatch.update({
      where: { firstCode: last.firstCode },
      data: { state: "abandoned" },
    });
  }
  const firstCode = last ? Number(last.firstCode + last.size) : 0;
  if (firstCode + size > CODE_LIMIT) throw new CorralError("dictionary.full");
  await transaction.codeBatch.create({
    data: { firstCode, size, state: "open", leaseUntil: await LEASE.end(transaction) },
  });
  return firstCode;
}

async function commit(transaction: Transaction, firstCode: number, used: number): Promise<void> {
  // A batch that another writer has given up for dead is no longer open, and so cannot be committed.
  const { count } = await transaction.codeBatch.deleteMany({ where: { firstCode, state: "open" } });
  if (count === 0) throw new CorralError("dictionary.fenced");
  if (used === 0) return;

  // Adjacent batches are kept as one row, so the list grows only with failures.
  const previous = await transaction.codeBatch.findFirst({ orderBy: { firstCode: "desc" } });
  if (previous?.state === "committed") {
    await transaction.codeBatch.update({
      where: { firstCode: previous.firstCode },
      data: { size: { increment: used } },
    });
  } else {
    await transaction.codeBatch.create({
      data: { firstCode, size: used, state: "committed", leaseUntil: new Date(0) },
    });
  }
}

/**
 * Reserves up to `size` codes. Only one batch is open at a time, so IDs that `insert` finds to be new
 * are new. It returns how many codes it used, from the first on. If it fails, the codes are never used again.
 */
export async function withCodeBatch(
  db: Database,
  size: number,
  signal: AbortSignal,
  insert: (firstCode: number) => Promise<number>,
): Promise<CodeRange> {
  let firstCode = await underAllocatorLock(db, (transaction) => tryToOpen(transaction, size));
  while (firstCode === undefined) {
    await sleep(WAIT_MS, undefined, { signal });
    firstCode = await underAllocatorLock(db, (transaction) => tryToOpen(transaction, size));
  }

  const from = firstCode;
  const where = { firstCode: from, state: "open" };
  const stopRenewing = LEASE.keep(db, (leaseUntil) =>
    db.codeBatch.updateMany({ where, data: { leaseUntil } }),
  );
  try {
    const used = await insert(from);
    await underAllocatorLock(db, (transaction) => commit(transaction, from, used));
    return { from, to: from + used };
  } catch (error) {
    await db.codeBatch
      .updateMany({ where, data: { state: "abandoned" } })
      .catch((cause: unknown) => log.warn({ err: cause }, "A batch of codes was not given up"));
    throw error;
  } finally {
    stopRenewing();
  }
}
