import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Run } from "../run";
import { inPairs } from "../workbench";

/** Writes count as arriving until none has been stored for this long. */
const BUSY_MS = 2000;
const LONGEST_REST_MS = 1000;

/**
 * As `inPairs`, except while tracking writes. Its senders wait and nobody waits for a compaction, so that then takes
 * one step at a time, and rests as long as the step took.
 */
export function givingWay(
  { stores, signal }: Run,
  steps: Parameters<typeof inPairs>[0],
): Promise<void> {
  const oneAtATime = pLimit(1);
  async function runAndRest(step: () => Promise<unknown>): Promise<void> {
    const began = performance.now();
    await step();
    await sleep(Math.min(performance.now() - began, LONGEST_REST_MS), undefined, { signal });
  }
  return inPairs(
    steps.map((step) => async () => {
      const { trackedAt } = (await stores.catalog.read()).workspace.events;
      return Date.now() - trackedAt < BUSY_MS ? oneAtATime(runAndRest, step) : step();
    }),
  );
}
