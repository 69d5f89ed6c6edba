import { LRUCache } from "lru-cache";
import { CorralError } from "#shared/errors";

/** A caller who has been idle may spend this many seconds' worth at once. */
const BURST_SECONDS = 10;

/** Look-ups are answered from memory, so this many count as one request. */
export const LOOK_UPS_PER_REQUEST = 40;

/** Throws if the caller is over the limit. */
export type RateLimit = (caller: string, cost?: number) => void;

/** A token bucket per caller. With 0 a second there is no limit. */
export function createRateLimit(perSecond: number, now = () => performance.now()): RateLimit {
  if (perSecond === 0) return () => {};
  const capacity = perSecond * BURST_SECONDS;
  const buckets = new LRUCache<string, { tokens: number; at: number }>({ max: 50_000 });
  return (caller, cost = 1) => {
    const at = now();
    let bucket = buckets.get(caller);
    if (!bucket) {
      bucket = { tokens: capacity, at };
      buckets.set(caller, bucket);
    }
    bucket.tokens = Math.min(capacity, bucket.tokens + ((at - bucket.at) / 1000) * perSecond);
    bucket.at = at;
    if (bucket.tokens < cost) throw new CorralError("request.tooMany", { perSecond });
    bucket.tokens -= cost;
  };
}
