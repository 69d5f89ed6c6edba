import fc from "fast-check";
import { expect, test } from "vitest";
import { ratioInterval } from "./interval";

test.each([
  ["inside the baseline", { only: 0, both: 200, rest: 200 }],
  ["partly in it", { only: 150, both: 150, rest: 300 }],
  ["apart from it", { only: 200, both: 0, rest: 400 }],
])("intervals cover about 95%% for an audience %s", (_, { only, both, rest }) => {
  const trials = 1500;
  const draws = fc.sample(fc.noBias(fc.nat(999)), {
    numRuns: trials * (only + both + rest),
    seed: 7,
  });
  const successes = (size, perThousand) =>
    draws.splice(draws.length - size).filter((draw) => draw < perThousand).length;
  const truth = 300 / ((both * 300 + rest * 150) / (both + rest));
  let covered = 0;
  for (let trial = 0; trial < trials; trial++) {
    const shared = { count: successes(both, 300), size: both };
    const { low, high } = ratioInterval(
      { count: shared.count + successes(only, 300), size: both + only },
      { count: shared.count + successes(rest, 150), size: both + rest },
      shared,
    );
    if (low <= truth && truth <= high) covered++;
  }
  expect(covered / trials).toBeGreaterThan(0.93);
  expect(covered / trials).toBeLessThan(0.97);
});
