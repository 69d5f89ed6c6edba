import { Lease } from "#platform/db/lease";
import type { Transaction } from "#platform/db/types";
import { log } from "#platform/runtime/log";
import { FIRST_POOLED } from "#platform/warehouse/schema";
import { CorralError } from "#shared/errors";
import type { Stores } from "../stores";
import { dropScratchTables, sweep } from "./sweep";

export type AllocationPurpose =
  | "segment"
  | "everyone"
  | "erased"
  | "snapshot"
  | "members"
  | "consent"
  | "lines"
  | "assignments"
  | "copy"
  | "metric"
  | "features"
  | "grouping"
  | "scratch";

const LEASE_MS = 10 * 60_000;
const LEASE = new Lease(LEASE_MS, 60_000);

/** A retired allocation stays this long, which is longer than any request may run. Jobs hold theirs until they end. */
export const GRACE_MS = 15 * 60_000;

async function release(stores: Stores, allocations: number[]): Promise<void> {
  if (allocations.length === 0) return;
  const { count } = await stores.db.allocation.deleteMany({
    where: { id: { in: allocations }, keepUntil: { not: null }, publishedAt: null },
  });
  await (count > 0 ? sweep(stores, allocations) : dropScratchTables(stores.warehouse, allocations));
}

/**
 * The collector removes the allocation unless it is kept within ten minutes. So this alone does only for a short
 * write without scratch tables.
 */
export async function takeAllocation(
  db: Transaction,
  purpose: AllocationPurpose,
  isPooled: boolean,
): Promise<number> {
  const [{ id }] = await db.$queryRaw<[{ id: number }]>`
    INSERT INTO "Version" (id, purpose, "keepUntil")
    VALUES (nextval('"Version_id_seq"') + ${isPooled ? FIRST_POOLED : 0}::int, ${purpose},
      clock_timestamp() + ${LEASE_MS}::int * interval '1 millisecond')
    RETURNING id`;
  return id;
}

/** Takes a new allocation, which stays a draft until it is kept. */
export type Draft = (purpose: AllocationPurpose, isPooled?: boolean) => Promise<number>;

/** Each allocation that `write` takes is removed afterwards, unless `keepAllocation` was committed for it. */
export async function withDrafts<Result>(
  stores: Stores,
  write: (draft: Draft) => Promise<Result>,
): Promise<Result> {
  const { db } = stores;
  const lent: number[] = [];
  const stopRenewing = LEASE.keep(db, (keepUntil) =>
    db.allocation.updateMany({
      where: { id: { in: lent }, publishedAt: null },
      data: { keepUntil },
    }),
  );
  try {
    return await write(async (purpose, isPooled = false) => {
      const id = await takeAllocation(db, purpose, isPooled);
      lent.push(id);
      return id;
    });
  } finally {
    stopRenewing();
    await release(stores, lent).catch((error: unknown) =>
      log.warn({ err: error }, "Draft allocations are left for the collector"),
    );
  }
}

export function withAllocation<Result>(
  stores: Stores,
  purpose: AllocationPurpose,
  write: (allocation: number) => Promise<Result>,
): Promise<Result> {
  return withDrafts(stores, async (draft) => write(await draft(purpose)));
}

/** Makes a draft allocation permanent. Call it in the transaction that publishes what was written under it. */
export async function keepAllocation(
  transaction: Transaction,
  allocation: number,
  users: number,
  cleanOf = 0,
): Promise<void> {
  const count = await transaction.$executeRaw`
    UPDATE "Version" SET users = ${users}, "cleanOf" = ${cleanOf}, "keepUntil" = NULL, "publishedAt" = clock_timestamp()
    WHERE id = ${allocation}`;
  if (count === 0) throw new CorralError("version.expired");
}

/** Lets the collector free an allocation of everyone, a snapshot or stored members, once its readers are done. */
export async function retireAllocation(
  transaction: Transaction,
  allocation: number,
): Promise<void> {
  await transaction.$executeRaw`
    UPDATE "Version" SET "keepUntil" = clock_timestamp() + ${GRACE_MS}::int * interval '1 millisecond'
    WHERE id = ${allocation}`;
}
