import { expect, test } from "vitest";
import { notice } from "@/server/shared/notices";
import { findCompletion, findProblem } from "./places";

/** `|` is the caret. */
function completionAt(marked: string) {
  const text = marked.replace("|", "");
  const found = findCompletion(text, marked.indexOf("|"));
  return found && [text.slice(found.from, found.to), found.typed, found.subscript];
}

test("a name is completed wherever it stands, but not within a text or a comment", () => {
  expect(completionAt("1 + sp|en / 2")).toEqual(["spen", "spen", undefined]);
  expect(completionAt("`消费| + 2")).toEqual(["`消费", "消费", undefined]);
  expect(completionAt("`top pa|`")).toEqual(["`top pa`", "top pa", undefined]);
  for (const text of ["tier = 'go|'", "1 -- sp|", "1e|", "spend |"])
    expect(completionAt(text)).toBeUndefined();
});

test("within brackets it is a value of the tag's next dimension", () => {
  expect(completionAt("a + `b c`['x']['3|']")).toEqual(["'3'", "3", { key: "b c", position: 1 }]);
  expect(completionAt("has(['3|'], a)")).toBeUndefined();
});

test("a problem is marked at the word that it names, and not in a longer one", () => {
  const problem = notice("formula.unknownTag", { word: "spen" });
  expect(findProblem("spend / `Spen`", problem)).toMatchObject({ from: 8, to: 14 });
});
