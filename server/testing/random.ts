// Random values that follow from the run's seed. Callers that must not draw alike each give their own `stream`.
import { hash } from "node:crypto";
import fc from "fast-check";
import { SEED } from "./seed";

const seedOf = (stream: number): number => hash("md5", `${SEED} ${stream}`, "buffer").readInt32BE();

export function sample<Item>(arbitrary: fc.Arbitrary<Item>, count: number, stream: number): Item[] {
  return fc.sample(fc.noBias(arbitrary), { numRuns: count, seed: seedOf(stream) });
}

/** Draws from one stream after another, past those whose cases would be too trivial to show anything. */
export function firstTelling<Cases>(
  stream: number,
  draw: (stream: number) => Cases,
  isTelling: (cases: Cases) => boolean,
): Cases {
  for (let skipped = 0; skipped < 100; skipped++) {
    const cases = draw(stream + skipped / 100);
    if (isTelling(cases)) return cases;
  }
  throw new Error("The generator gives only trivial cases.");
}

/** Gives numbers between 0 and 1, for simulations that need millions. It is Marsaglia's xorshift. */
export function randomNumbers(stream: number): () => number {
  let state = seedOf(stream) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** How many of `size` tries succeed. */
export function successes(random: () => number, size: number, chance: number): number {
  let count = 0;
  for (let index = 0; index < size; index++) count += Number(random() < chance);
  return count;
}
