import { expect, test } from "vitest";
import { planMerges } from "./plan";

test.each([
  { touched: [1000, 10], merged: [] },
  { touched: [1000, 10, 10, 10], merged: [1, 2, 3] },
  { touched: [1000, 200, 100], merged: [0, 1, 2] },
  { touched: [1e6, 1e5, 1e4, 1e3, 100, 10], merged: [3, 4, 5] },
])("of layers of $touched users, $merged are merged", ({ touched, merged }) => {
  const layers = touched.map((users, allocation) => ({ allocation, touched: users }));
  const merges = planMerges({ tags: [{ layers }], identifierTypes: [] }, 2);
  expect(merges.flatMap(({ allocations }) => allocations)).toEqual(merged);
});
