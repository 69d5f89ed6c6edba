import { log } from "#platform/runtime/log";
import type { Stores } from "../stores";
import { runAttempt } from "./attempt";
import { claimNext, lanesWithQueuedJobs, recoverCrashed } from "./claims";
import type { JobDefinition, Lane } from "./define";

const LANES: readonly { lane: Lane; slots: number }[] = [
  { lane: "interactive", slots: 2 },
  { lane: "erasure", slots: 1 },
  { lane: "refresh", slots: 1 },
  { lane: "metrics", slots: 2 },
  // These mostly wait for other systems, and a slow one must delay no other.
  { lane: "send", slots: 64 },
  { lane: "bulk", slots: 1 },
  { lane: "backup", slots: 1 },
];

/** How soon work queued or dropped by another instance is noticed. */
const POLL_MS = 2000;

export interface JobRunner {
  /** Interrupts the running jobs and puts them back in the queue. */
  stop(): Promise<void>;
}

export function startJobRunner(stores: Stores, definitions: readonly JobDefinition[]): JobRunner {
  const byKind = new Map(definitions.map((definition) => [definition.kind, definition]));
  const running = new Map<string, { lane: Lane; done: Promise<void> }>();
  const stopping = new AbortController();
  let lastRound = Promise.resolve();
  let roundIsWaiting = false;

  async function fill(lane: Lane, slots: number): Promise<void> {
    const used = (): number => [...running.values()].filter((job) => job.lane === lane).length;
    while (used() < slots && !stopping.signal.aborted) {
      const claim = await claimNext(stores.db, lane, [...byKind.keys()], [...running.keys()]);
      const definition = claim && byKind.get(claim.kind);
      if (!definition) {
        return;
      }
      const done = runAttempt(stores, definition, claim, stopping.signal)
        .catch((error) => log.error({ err: error, job: claim.id }, "Could not record a job's end"))
        .finally(() => {
          running.delete(claim.id);
          wake();
        });
      running.set(claim.id, { lane, done });
    }
  }

  async function round(): Promise<void> {
    roundIsWaiting = false;
    await recoverCrashed(stores.db, [...running.keys()], !stores.settings.databaseUrl);
    const waiting = await lanesWithQueuedJobs(stores.db);
    for (const { lane, slots } of LANES) {
      if (waiting.has(lane)) await fill(lane, slots);
    }
  }

  /** Rounds never overlap. However many wake-ups come during a round, one more round follows. */
  function wake(): void {
    if (!roundIsWaiting && !stopping.signal.aborted) {
      roundIsWaiting = true;
      lastRound = lastRound
        .then(round)
        .catch((error) => log.warn({ err: error }, "Could not look for jobs"));
    }
  }

  const unsubscribe = stores.jobs.onWake(wake);
  const timer = setInterval(wake, POLL_MS);
  wake();

  return {
    async stop(): Promise<void> {
      stopping.abort();
      clearInterval(timer);
      unsubscribe();
      await lastRound;
      await Promise.all([...running.values()].map(({ done }) => done));
    },
  };
}
