import { expect, test } from "vitest";
import { chooseOffer } from "./match-offer";

test.each([
  [0, [80, 90], "c1"],
  [30, [80], "c0"],
  [70, [80], undefined],
  [0, [5], undefined],
  [0, [], undefined],
])("of 100 rows, with %i known IDs and %j matches, the offer is %s", (known, matches, offered) => {
  const columns = matches.map((matched, at) => ({ column: `c${at}`, matched }));
  expect(chooseOffer({ rows: 100, known, columns })?.column).toBe(offered);
});
