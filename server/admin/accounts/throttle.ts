import { LRUCache } from "lru-cache";
import { hashToken } from "#kernel/actor/tokens";
import { CorralError } from "#shared/errors";

const GUESSES = 5;
const WINDOW_MS = 30_000;

const guesses = new LRUCache<string, number>({ max: 100_000, ttl: WINDOW_MS, noUpdateTTL: true });

/** Allows a few wrong passwords per key. A guess counts from its start, so a burst gains nothing. */
export async function throttled<Result>(
  key: string,
  guess: () => Promise<Result>,
  isRight: (result: Result) => boolean,
): Promise<Result> {
  const hash = hashToken(key);
  const made = guesses.get(hash);
  if (made !== undefined && made >= GUESSES) throw new CorralError("auth.throttled");
  guesses.set(hash, (made ?? 0) + 1);
  const result = await guess();
  if (isRight(result)) guesses.delete(hash);
  return result;
}
