// What a person asks of a destination, and waits for.

import { LRUCache } from "lru-cache";
import { isPaused } from "#kernel/catalog/paused";
import type { Stores } from "#kernel/stores";
import type { Destination as DestinationRow } from "#platform/db/generated/client";
import type { DestinationCheck, Remote } from "#shared/destinations";
import { CorralError, isRefusal } from "#shared/errors";
import { Throttled, Unavailable } from "../platforms/kit/failures";
import { findDestination, type OpenDestination, openDestination } from "./access";

const PATIENCE_MS = 60_000;
/** Opt-outs wait too, so a mistaken `Retry-After` must not hold them for good. */
const LONGEST_THROTTLE_MS = 24 * 60 * 60_000;

const recentLists = new LRUCache<string, Remote[]>({ max: 20, ttl: 60_000 });

/** Makes every sync of the destination wait. */
export async function noteThrottle({ db }: Stores, id: string, waitMs: number): Promise<void> {
  const throttledUntil = new Date(Date.now() + Math.min(waitMs, LONGEST_THROTTLE_MS));
  await db.destination.updateMany({
    where: { id, OR: [{ throttledUntil: null }, { throttledUntil: { lt: throttledUntil } }] },
    data: { throttledUntil },
  });
}

async function askDestination<Answer>(
  stores: Stores,
  row: DestinationRow,
  ask: (destination: OpenDestination) => Promise<Answer>,
): Promise<Answer> {
  if (await isPaused(stores)) throw new CorralError("workspace.paused");
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const destination = openDestination(stores, row, signal);
  try {
    const { throttledUntil } = row;
    if (throttledUntil && throttledUntil > new Date())
      throw new Throttled(`Retry-After ${throttledUntil.toISOString()}`);
    return await ask(destination);
  } catch (error) {
    if (error instanceof Throttled && error.waitMs)
      await noteThrottle(stores, row.id, error.waitMs);
    return destination.explain(signal.aborted ? new Unavailable("No answer for a minute") : error);
  }
}

export async function checkDestination(
  stores: Stores,
  reference: string,
): Promise<DestinationCheck> {
  const row = await findDestination(stores.db, reference);
  try {
    await askDestination(stores, row, ({ platform, access }) => platform.check(access));
    return { problem: null };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { problem: error.notice };
  }
}

export async function listRemotes(stores: Stores, row: DestinationRow): Promise<Remote[]> {
  const remotes = await askDestination(
    stores,
    row,
    async ({ platform, access }) => platform.remotes?.list(access) ?? [],
  );
  recentLists.set(row.id, remotes);
  return remotes;
}

/** For previews, which follow each keystroke and would use up the platform's allowance of requests. */
export async function listRecentRemotes(stores: Stores, row: DestinationRow): Promise<Remote[]> {
  return recentLists.get(row.id) ?? listRemotes(stores, row);
}
