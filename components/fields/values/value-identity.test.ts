import { expect, test } from "vitest";
import { labelOfValue, withoutMergedRepeats } from "./value-identity";

test("a condition on values that were merged since names their group once", () => {
  const city = { kind: "choice", labels: [], merges: [{ into: "Beijing", values: ["BJ"] }] };
  const values = withoutMergedRepeats(city, ["Beijing", "Lyon", "bj"]);
  expect(values.map((value) => labelOfValue(city, value) ?? value)).toEqual(["Beijing", "Lyon"]);
});
