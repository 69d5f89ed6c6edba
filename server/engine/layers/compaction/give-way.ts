import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "../run";
import { inPairs } from "../workbench";

const LONGEST_REST_MS = 1000;

/**
 * As `inPairs`, unless writes are arriving. Their senders wait and nobody waits for a compaction, so it then takes one
 * step at a time, and rests as long as the step took.
 */
export async function givingWay(
  { stores, catalog, signal }: Run,
  steps: Parameters<typeof inPairs>[0],
): Promise<void> {
  const { revision } = (await stores.catalog.read()).workspace;
  if (revision === catalog.workspace.revision) return inPairs(steps);
  for (const step of steps) {
    const began = performance.now();
    await step();
    await sleep(Math.min(performance.now() - began, LONGEST_REST_MS), undefined, { signal });
  }
}
