import { expect, test } from "vitest";
import { leadingRows } from "./portrait";

test("a portrait keeps only what is large, sure on its own, and not more of the same tag", () => {
  const finding = (tag, value, changes = {}) => ({
    tag,
    value,
    share: 0.4,
    baselineShare: 0.2,
    low: 180,
    high: 220,
    p: 1e-9,
    ...changes,
  });
  const findings = [
    finding("club", "defining", { defining: true }),
    finding("sport", "golf"),
    finding("street", "borderline", { p: 0.001 }),
    finding("pet", "rare", { share: 0.1, low: 40, high: 60 }),
    finding("sport", "polo"),
    finding("sport", "third"),
    finding("drink", "slight", { share: 0.21, low: 104, high: 106 }),
  ];
  expect(leadingRows(findings, 1000).map(({ value }) => value)).toEqual(["golf", "polo", "rare"]);
});
