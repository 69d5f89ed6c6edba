import { expect, test } from "vitest";
import { createFormat } from "./format";

const english = createFormat("en");
const chinese = createFormat("zh");

test("large numbers are shortened the way each language does it", () => {
  expect([12_345, 230_000_000].map(english.compact)).toEqual(["12.3K", "230M"]);
  expect([12_345, 230_000_000].map(chinese.compact)).toEqual(["1.2万", "2.3亿"]);
});

test("a share is never rounded to nobody or everybody", () => {
  const shares = [0, 1, 500_000, 999_999, 1_000_000].map((part) => english.share(part, 1_000_000));
  expect(shares).toEqual(["0%", "<0.1%", "50%", ">99.9%", "100%"]);
  expect(english.share(0, 0)).toBe("–");
});

test("days, sizes and distances in time", () => {
  expect(chinese.date("2024-03-05")).toBe("2024年3月5日");
  expect([0, 999, 1_500_000].map(english.bytes)).toEqual(["0 B", "999 B", "1.5 MB"]);
  expect(english.relative("2024-03-05T10:00:00Z", Date.parse("2024-03-05T13:00:00Z"))).toBe(
    "3 hours ago",
  );
});

test("only a reader of Chinese gets 万 and 亿 beside an exact count", () => {
  const counts = [9999, 24_745, 123_456_789];
  expect(counts.map(createFormat("zh").spoken)).toEqual([undefined, "约 2.5万", "约 1.2亿"]);
  expect(createFormat("en").spoken(123_456_789)).toBeUndefined();
});
