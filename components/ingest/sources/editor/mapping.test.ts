import { expect, test } from "vitest";
import { lostColumns, withExistingId, withReplacedColumn } from "./mapping";

const mapping = {
  type: "users",
  id: "id",
  identifiers: [{ type: "email", column: "mail" }],
  tags: [
    { type: "column", column: "plan" },
    { type: "long", column: "name", valueColumn: "value", prefix: "" },
  ],
};
const columns = ["id", "address", "tier", "name", "amount"].map((name) => ({ name }));

test("a column that the origin has lost stays mapped until someone says what became of it", () => {
  expect(lostColumns(withExistingId(mapping, columns), columns)).toEqual(["mail", "plan", "value"]);

  const renamed = Object.entries({ mail: "address", plan: "tier", value: "amount" }).reduce(
    (next, [lost, found]) => withReplacedColumn(next, lost, found),
    mapping,
  );
  expect(renamed).toMatchObject({
    identifiers: [{ type: "email", column: "address" }],
    tags: [
      { column: "tier", tag: "plan" },
      { column: "name", valueColumn: "amount" },
    ],
  });
  expect(withReplacedColumn(mapping, "value").tags).toEqual([{ type: "column", column: "plan" }]);
});
