// A batch takes many calls, and starts again after a throttle. What it has learnt is kept between the tries,
// so that each try goes on from where the last one stopped. Losing it costs only calls.

import { LRUCache } from "lru-cache";
import type { Batch, Target } from "../kit/define";
import { Throttled, Unavailable } from "../kit/failures";
import type { Settings } from "./settings";

export interface Progress {
  /** By e-mail address or phone number, the ID of its profile, or null if it has none. */
  readonly profiles: Map<string, string | null>;
  /** By a profile's ID, whether it is still there. */
  readonly exists: Map<string, boolean>;
  /** By all of a row's IDs, why Klaviyo would not make its profile. */
  readonly faults: Map<string, string>;
  importJob?: { readonly id: string; state: "running" | "complete" | "read"; hasFailures: boolean };
}

/** An entry holds addresses, so it is dropped as soon as its batch has been left for ten minutes. */
const unfinished = new LRUCache<string, Progress>({
  max: 100,
  ttl: 10 * 60_000,
  ttlAutopurge: true,
});

export async function withProgress<Result>(
  { settings, remote }: Target<Settings>,
  batch: Batch,
  work: (progress: Progress) => Promise<Result>,
): Promise<Result> {
  const key = JSON.stringify([settings.endpoint, remote.id, batch.action, batch.id]);
  const progress = unfinished.get(key) ?? {
    profiles: new Map(),
    exists: new Map(),
    faults: new Map(),
  };
  unfinished.delete(key);
  try {
    return await work(progress);
  } catch (error) {
    if (error instanceof Throttled || error instanceof Unavailable) unfinished.set(key, progress);
    throw error;
  }
}
