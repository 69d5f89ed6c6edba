import { expect, test } from "vitest";
import { randomNumbers } from "#testing/random";
import { compare } from "./statistics";

test.each([true, false])(
  "a small holdout with rare buyers seldom shows lift that is not there (amounts: %s)",
  (isAmount) => {
    const random = randomNumbers(1);
    const draw = (size) => {
      const amounts = Array.from({ length: size }, () =>
        random() < 0.012 ? -100 * Math.log(random()) : 0,
      );
      const converted = amounts.filter(Boolean).length;
      const total = amounts.reduce((sum, amount) => sum + amount);
      const squares = amounts.reduce((sum, amount) => sum + (amount - total / size) ** 2, 0);
      return isAmount ? { size, converted, total, squares } : { size, converted, total: converted };
    };
    const chances = Array.from({ length: 1000 }, () => compare(draw(1700), draw(90)).p);
    expect(chances.filter((p) => p < 0.05).length).toBeLessThan(50);
    expect(chances.filter((p) => p < 0.004).length).toBeLessThan(8);
  },
);
