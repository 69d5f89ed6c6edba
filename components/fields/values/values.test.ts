import { expect, test } from "vitest";
import { exactNumber, splitValues } from "./values";

test("a pasted column keeps its commas, and a pasted line is split at them", () => {
  expect(splitValues("Washington, D.C.\r\n 北京 \r\n\r\n北京\tLyon\n")).toEqual([
    "Washington, D.C.",
    "北京",
    "Lyon",
  ]);
  expect(splitValues("北京，上海、Lyon; Porto,\n")).toEqual(["北京", "上海", "Lyon", "Porto"]);
});

test("a limit is a number only where that loses nothing", () => {
  const typed = ["1000", "-0.5", "1.", "1.50", "-", "9007199254740993", "Infinity"];
  expect(typed.map(exactNumber)).toEqual([1000, -0.5, ...typed.slice(2)]);
});
