import { expect, test } from "vitest";
import { users } from "#testing/buyers";
import { measureAuc } from "./evaluate";
import { minimise } from "./regression";

test("the fit ends where the penalised loss has no slope", async () => {
  const examples = users.map(({ city, likes, buyer }) => ({
    features: [city === "Rome", city !== "Rome", likes.includes("tea")].flatMap((has, index) =>
      has ? index : [],
    ),
    isPositive: buyer,
  }));
  const weights = new Float64Array(4);
  for (let round = 0; round < 400; round++) await minimise(examples, weights, 20);
  const slopes = [20 * weights[0], 20 * weights[1], 20 * weights[2], 0];
  for (const { features, isPositive } of examples) {
    const score = [...features, 3].reduce((sum, feature) => sum + weights[feature], 0);
    for (const feature of [...features, 3])
      slopes[feature] += 1 / (1 + Math.exp(-score)) - isPositive;
  }
  expect(slopes).toEqual(slopes.map(() => expect.closeTo(0, 2)));
});

test("the AUC is the share of pairs in the right order, with ties counting half", () => {
  const [positives, negatives] = [true, false].map((buyer) =>
    users.slice(0, 300).flatMap((user) => (user.buyer === buyer ? user.age : [])),
  );
  const pairs = positives.flatMap((left) =>
    negatives.map((right) => (Math.sign(left - right) + 1) / 2),
  );
  expect(measureAuc(positives, negatives).auc).toBeCloseTo(
    pairs.reduce((sum, pair) => sum + pair) / pairs.length,
    12,
  );
});
