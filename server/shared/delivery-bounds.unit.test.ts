import { expect, test } from "vitest";
import { DEFAULT_BOUNDS, isOutOfBounds } from "./delivery-bounds";

test.each([
  [20, 39, false],
  [20, 40, true],
  [20, 11, false],
  [20, 10, true],
  [19, 0, false],
  [5, 39, false],
  [5, 40, true],
])("a run from %i members to %i is held: %s", (before, after, isHeld) => {
  expect(isOutOfBounds(DEFAULT_BOUNDS, before, after)).toBe(isHeld);
});
