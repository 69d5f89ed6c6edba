import { expect, test } from "vitest";
import { failureOf, isWaived } from "./waivers";

const found = (params, figures) =>
  failureOf("rule", { subject: "source:a", reason: { params }, ...figures });
const volume = (after) =>
  found({ finding: "volume", before: 100, after }, { share: Math.abs(after - 100) / 100 });
const rows = (failing) => found({ finding: "sql" }, { failing });

test("an overridden rise lets through neither a much larger one nor a fall", () => {
  expect([204, 210, 1].map((after) => isWaived(volume(after), [volume(200)]))).toEqual([
    true,
    false,
    false,
  ]);
});

test("an overridden query lets through about as many rows, and no error", () => {
  const later = [rows(90), rows(104), rows(110), found({ finding: "error" })];
  expect(later.map((failure) => isWaived(failure, [rows(100)]))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});
