import type { Transaction } from "#platform/db/types";

export interface EventProperty {
  readonly name: string;
  /** Whether every value so far was a number. */
  readonly numeric: boolean;
  /** Whether every one was a single value with no unusual character. Unset if format 1 wrote any, which did not look. */
  readonly plain?: boolean | undefined;
}

export interface EventName {
  readonly key: string;
  readonly name: string;
  /** Each spelling of a property's name is listed, since events keep the one that they came with. */
  readonly properties: readonly EventProperty[];
  /** Which properties an admin has marked as personal or not, by their folded names. */
  readonly personal: readonly { key: string; isPersonal: boolean }[];
  /** Changes whenever the events of this name do. */
  readonly revision: number;
}

/** Which rows of the event tables are there for a reader: those of batches up to `last`, unless hidden. */
export interface Batches {
  readonly last: number;
  readonly hidden: readonly number[];
}

export interface CatalogEvents extends Batches {
  readonly names: ReadonlyMap<string, EventName>;
  /** When tracking last stored something, in milliseconds. */
  readonly trackedAt: number;
}

/** `workspace` is read first, so that every batch it counts is either listed here or committed. */
export async function loadEvents(
  db: Transaction,
  workspace: { eventBatches: number; trackedAt: Date | null },
): Promise<CatalogEvents> {
  const last = workspace.eventBatches;
  const uncommitted = await db.eventBatch.findMany({
    where: { number: { lte: last }, kind: { not: "hold" } },
    select: { number: true },
  });
  const names = (await db.eventName.findMany({
    orderBy: { key: "asc" },
  })) as unknown as EventName[];
  return {
    last,
    hidden: uncommitted.map(({ number }) => number),
    names: new Map(names.map((name) => [name.key, name])),
    trackedAt: workspace.trackedAt?.getTime() ?? 0,
  };
}

/** Tracking writes all the time, so work that runs on a change of data reacts to it at most this often. */
export const TRACKING_PACE_MS = 10 * 60_000;

export function epochOf(moment: number): number {
  return Math.floor(moment / TRACKING_PACE_MS);
}

/** A number that changes once in each `TRACKING_PACE_MS` in which something is tracked, and once after the last. */
export function trackingEpoch({ trackedAt }: CatalogEvents, now: Date): number {
  return Math.min(epochOf(now.getTime()), epochOf(trackedAt) + 1);
}
