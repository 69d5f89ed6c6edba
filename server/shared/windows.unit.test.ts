import { expect, test } from "vitest";
import { dayNumber, isoDay } from "./values";
import { daysOf, readWindow, writeWindow } from "./windows";

test.each([
  ["7d", "2024-02-22", undefined],
  ["180d-90d", "2023-09-02", "2023-12-01"],
  ["this_week", "2024-02-26", undefined],
  ["last_week", "2024-02-19", "2024-02-26"],
  ["last_month", "2024-01-01", "2024-02-01"],
  ["14_months_ago", "2022-12-01", "2023-01-01"],
  ["this_quarter", "2024-01-01", undefined],
  ["last_quarter", "2023-10-01", "2024-01-01"],
  ["2_quarters_ago", "2023-07-01", "2023-10-01"],
  ["this_year", "2024-01-01", undefined],
  ["last_year", "2023-01-01", "2024-01-01"],
  ["2023-12-31..2023-12-31", "2023-12-31", "2024-01-01"],
])("on 29 February 2024, %s is from %s until %s", (text, first, end) => {
  const { from, to } = daysOf(readWindow(text), dayNumber("2024-02-29"));
  expect([isoDay(from), to && isoDay(to)]).toEqual([first, end]);
  expect(writeWindow(readWindow(text))).toBe(text);
});

test.each([
  "0d",
  "90d-90d",
  "90d-180d",
  "last_day",
  "1_months_ago",
  "2024-03-02..2024-03-01",
  "2023-02-29..2024-01-01",
])("%s is no window", (text) => expect(readWindow(text)).toBeUndefined());
