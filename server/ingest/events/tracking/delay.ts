// The write delay: from a message's arrival to its being in every count.
import type { Transaction } from "#platform/db/types";

const PEAK_SECONDS = 60;

/** Part of a flush's commit. The longest delay is kept for a minute, since later quick flushes would otherwise hide it. */
export async function recordTracking(transaction: Transaction, receivedAt: number): Promise<void> {
  const now = new Date();
  const delayMs = Math.min(Math.max(0, now.getTime() - receivedAt), 2 ** 31 - 1);
  const at = now.toISOString();
  const expired = new Date(now.getTime() - PEAK_SECONDS * 1000).toISOString();
  await transaction.$executeRaw`
    UPDATE "Workspace" SET "trackedAt" = ${at}::timestamptz,
      "writeDelayMs" = CASE WHEN "writeDelayAt" > ${expired}::timestamptz AND "writeDelayMs" > ${delayMs}::int
        THEN "writeDelayMs" ELSE ${delayMs}::int END,
      "writeDelayAt" = CASE WHEN "writeDelayAt" > ${expired}::timestamptz AND "writeDelayMs" > ${delayMs}::int
        THEN "writeDelayAt" ELSE ${at}::timestamptz END`;
}

/** In seconds, of all instances. Nothing while nothing is being tracked. */
export async function readTrackingDelay(db: Transaction, now: Date): Promise<number | undefined> {
  const { writeDelayMs, writeDelayAt } = await db.workspace.findFirstOrThrow({
    select: { writeDelayMs: true, writeDelayAt: true },
  });
  const isRecent = writeDelayAt && now.getTime() - writeDelayAt.getTime() < 2 * PEAK_SECONDS * 1000;
  return isRecent ? writeDelayMs / 1000 : undefined;
}
