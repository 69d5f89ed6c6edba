import { expect, test } from "vitest";
import { createRateLimit } from "./rate-limit";

test("the rate allows a burst, refills, and counts each caller apart", () => {
  let now = 0;
  const limit = createRateLimit(2, () => now);
  const admitted = (caller) => {
    for (let calls = 0; ; calls++) {
      try {
        limit(caller);
      } catch {
        return calls;
      }
    }
  };
  expect([admitted("a"), admitted("b")]).toEqual([20, 20]);
  now += 1500;
  expect(admitted("a")).toBe(3);
  now += 3_600_000;
  expect(admitted("a")).toBe(20);
});
