import { expect, test } from "vitest";
import { filterTags, listCategories } from "./categories";

const tags = [
  ["city", "Profile/Place"],
  ["note", ""],
  ["age", "Profile"],
  ["plan", "Profile extras"],
  ["region", "Profile / Place"],
].map(([key, category]) => ({ key, name: key, description: "", category }));

test("a category counts the tags below it and comes right before them", () => {
  expect(listCategories(tags).map(({ path, tags }) => [path, tags])).toEqual([
    ["Profile", 3],
    ["Profile/Place", 2],
    ["Profile extras", 1],
    ["", 1],
  ]);
});

test("category and search narrow the list together", () => {
  const keys = (category, search) => filterTags(tags, category, search).map(({ key }) => key);
  expect(keys("Profile", "")).toEqual(["city", "age", "region"]);
  expect(keys("Profile", " CIT")).toEqual(["city"]);
  expect(keys("", "")).toEqual(["note"]);
});
