import { expect, test } from "vitest";
import { originsOfTag, shortId } from "./origins";

const held = (...values) => ({
  key: "city",
  name: "City",
  values: values.map((value) => ({ value })),
  total: values.length,
});
const part = (id, ...tags) => ({ id, tags, identifiers: [], joins: [] });
const parts = [
  part("a", held("Oslo")),
  part("b", held("Lima")),
  part("c", held("Oslo")),
  part("d"),
];

test("IDs with the same value are named together, and a value that lost is set apart", () => {
  expect(originsOfTag(held("Oslo"), parts)).toEqual({
    kept: [{ held: held("Oslo"), ids: ["a", "c"] }],
    lost: [{ held: held("Lima"), ids: ["b"] }],
  });
});

test("a value beyond those that are shown has not lost", () => {
  expect(originsOfTag({ ...held("Oslo"), total: 2 }, parts).lost).toEqual([]);
});

test("a long ID keeps both its ends, and no character is cut in half", () => {
  expect(shortId(`a${"😀".repeat(100)}z`)).toMatch(/^a😀+…😀+z$/u);
});
