import { expect, test } from "vitest";
import { randomNumbers, successes } from "#testing/random";
import { ratioInterval } from "./interval";

test.each([
  ["inside the baseline", { only: 0, both: 200, rest: 200 }],
  ["partly in it", { only: 150, both: 150, rest: 300 }],
  ["apart from it", { only: 200, both: 0, rest: 400 }],
])("intervals cover about 95%% for an audience %s", (_, { only, both, rest }) => {
  // So many that no seed strays outside the bounds by chance.
  const trials = 20_000;
  const random = randomNumbers(7);
  const truth = 300 / ((both * 300 + rest * 150) / (both + rest));
  let covered = 0;
  for (let trial = 0; trial < trials; trial++) {
    const shared = { count: successes(random, both, 0.3), size: both };
    const { low, high } = ratioInterval(
      { count: shared.count + successes(random, only, 0.3), size: both + only },
      { count: shared.count + successes(random, rest, 0.15), size: both + rest },
      shared,
    );
    if (low <= truth && truth <= high) covered++;
  }
  expect(covered / trials).toBeGreaterThan(0.93);
  expect(covered / trials).toBeLessThan(0.97);
});
