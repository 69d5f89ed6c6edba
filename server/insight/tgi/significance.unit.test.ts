import { expect, test } from "vitest";
import { randomNumbers, successes } from "#testing/random";
import { pValue } from "./significance";

/** Twice the smaller tail of the hypergeometric distribution. */
function fisher(count, size, total, everyone) {
  const logChoose = (n, k) =>
    Array.from({ length: k }, (_, i) => Math.log((n - i) / (i + 1))).reduce((a, b) => a + b, 0);
  const chances = Array.from({ length: total + 1 }, (_, k) =>
    Math.exp(
      logChoose(size, k) + logChoose(everyone - size, total - k) - logChoose(everyone, total),
    ),
  );
  const tails = [chances.slice(0, count + 1), chances.slice(count)];
  return 2 * Math.min(...tails.map((tail) => tail.reduce((a, b) => a + b)));
}

test.each([
  ["ten where one was expected", 10, 1e6, 100],
  ["ten where a tenth was expected", 10, 1e5, 100],
  ["none where twenty were expected", 0, 1e7, 200],
  ["a few missing from an audience of nearly everyone", 7, 9e7, 12],
  ["a modest excess", 130, 1e7, 1000],
])(
  "p is near Fisher's exact test, or on the cautious side of it, for %s",
  (_, count, size, total) => {
    const audience = { count, size };
    const ratio =
      pValue(audience, { count: total, size: 1e8 }, audience) / fisher(count, size, total, 1e8);
    expect(ratio).toBeGreaterThan(1 / 2);
    expect(ratio).toBeLessThan(5);
  },
);

test("groups that overlap in part and do not differ are told apart about one time in twenty", () => {
  // So many trials that no seed strays outside the bounds by chance.
  const [trials, only, both, rest] = [20_000, 100, 200, 400];
  const random = randomNumbers(3);
  const rejected = Array.from({ length: trials }, () => {
    const shared = { count: successes(random, both, 0.4), size: both };
    const joined = (size) => ({
      count: shared.count + successes(random, size, 0.4),
      size: both + size,
    });
    return pValue(joined(only), joined(rest), shared);
  }).filter((p) => p <= 0.05);
  expect(rejected.length / trials).toBeGreaterThan(0.02);
  expect(rejected.length / trials).toBeLessThan(0.065);
});
