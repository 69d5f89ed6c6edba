// When a run may make its next request: throttles are waited out, short troubles are tried again, and a run whose
// goal has changed stops.

import { setTimeout as sleep } from "node:timers/promises";
import type { WriteContext } from "#kernel/jobs/context";
import { isCorralError } from "#shared/errors";
import { notice } from "#shared/notices";
import { noteThrottle } from "../../destinations/ask";
import { Throttled, Unavailable } from "../../platforms/kit/failures";
import { findGoal, type Goal } from "./goal";
import { loadSync, type SyncRow } from "./record";

/** After these the run fails, and the next one is started after a rest. */
const RETRY_MS = [250, 1000, 2000, 4000];
/** A longer throttle ends the run, so that it shows as a failure. The next one still waits for it. */
const LONGEST_WAIT_MS = 20 * 60_000;
const FIRST_BACKOFF_MS = 1000;
const LONGEST_BACKOFF_MS = 5 * 60_000;
/** A waiting run looks this often whether it was paused, or the destination was edited. */
const LOOK_MS = 5000;

/** The run has to plan again, with what has been accepted so far. */
export class Superseded extends Error {}

export class Pace {
  /** How far the run has come, for the progress that is shown while it waits. */
  fraction = 0;
  /** The goal is not looked at again before then, unless the run has had to wait. */
  private quietUntil = Number.POSITIVE_INFINITY;
  private hasWaited = false;
  private checkedRevision: number | undefined;

  constructor(
    private readonly context: WriteContext,
    private readonly sync: SyncRow,
    private readonly goal: Goal,
    /** When the run began to look for that goal. Time spent in throttles moves it on. */
    private startedAt: number,
  ) {}

  /**
   * From now on a changed goal stops the run. Planning again takes about as long as before, so the run first gets
   * twice that long to send. Otherwise constant change would leave it no time at all.
   */
  watchGoal(): void {
    const now = performance.now();
    this.quietUntil = now + 2 * (now - this.startedAt);
  }

  /** `onDoubt` is called when a try may have arrived although it failed. Returning false gives up at once. */
  async call<Answer>(work: () => Promise<Answer>, onDoubt = (): boolean => true): Promise<Answer> {
    const { stores, signal } = this.context;
    const retries = [...RETRY_MS];
    for (let throttles = 0, waitedMs = 0; ; ) {
      await this.waitForTurn();
      try {
        return await work();
      } catch (error) {
        signal.throwIfAborted();
        if (error instanceof Throttled) {
          const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** throttles++, LONGEST_BACKOFF_MS);
          // A platform that keeps asking for no wait at all is still not hammered.
          const waitMs = Math.max(error.waitMs ?? backoffMs, backoffMs / 100);
          await noteThrottle(stores, this.sync.destinationId, waitMs);
          waitedMs += waitMs;
          if (waitedMs > LONGEST_WAIT_MS) throw error;
        } else {
          const pauseMs = error instanceof Unavailable && onDoubt() ? retries.shift() : undefined;
          if (pauseMs === undefined) throw error;
          await sleep(pauseMs, undefined, { signal });
        }
      }
    }
  }

  private async waitForTurn(): Promise<void> {
    const { stores, signal, progress } = this.context;
    for (;;) {
      const current = await loadSync(stores.db, this.sync.id);
      if (current.revision !== this.sync.revision) throw new Superseded();
      const { name, throttledUntil } = current.destination;
      const waitMs = (throttledUntil?.getTime() ?? 0) - Date.now();
      if (waitMs <= 0) return this.requireGoal(current);
      if (waitMs > LONGEST_WAIT_MS)
        throw new Throttled(`Retry-After ${throttledUntil?.toISOString()}`);
      progress(this.fraction, notice("sync.waiting", { name, seconds: Math.ceil(waitMs / 1000) }));
      const pauseMs = Math.min(waitMs, LOOK_MS);
      await sleep(pauseMs, undefined, { signal });
      this.startedAt += pauseMs;
      // Where the platform sets the pace, planning again costs no time to send.
      if (waitMs > FIRST_BACKOFF_MS) this.hasWaited = true;
    }
  }

  /** An opt-out, an erasure and a new run of the delivery each make a new catalog, so the goal is only looked at then. */
  private async requireGoal(current: SyncRow): Promise<void> {
    const { stores } = this.context;
    const startedAt = performance.now();
    if (startedAt < this.quietUntil && !this.hasWaited) return;
    this.hasWaited = false;
    const { revision } = (await stores.catalog.read()).workspace;
    if (revision === this.checkedRevision) return;
    const goal = await findGoal(stores, current).catch((error: unknown) => {
      // The next plan meets the same error, and reports it.
      if (isCorralError(error)) return undefined;
      throw error;
    });
    if (goal?.stamp !== this.goal.stamp) throw new Superseded();
    this.checkedRevision = revision;
    const now = performance.now();
    if (Number.isFinite(this.quietUntil)) this.quietUntil = now + 4 * (now - startedAt);
  }
}
