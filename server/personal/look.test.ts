import { expect, test } from "vitest";
import { lookPersonal } from "./look";
import { maskIdentifier } from "./mask";

const UUID = "6D92078A-8246-4BA4-AE5B-76104861E7DC";

test.each([
  ["notes", "Name <ölçü@example.co.uk>"],
  ["product", "https://example.com/welcome?to=a%40example.org"],
  ["column 7", "+47 912 34 567"],
  ["column 7", "(415) 555-0132"],
  ["column 7", "13800138000"],
  ["column 7", "07700 900123"],
  ["column 7", UUID],
  ["column 7", "9774d56d682e549c"],
  ["column 7", "356938035643809"],
  ["column 7", "00:1A:2B:3C:4D:5E"],
  ["homePhone", "91234567"],
  ["手机号", "91234567"],
  ["order_device_id", UUID],
  ["ip", "203.0.113.7"],
])("“%s” with %s is personal", (name, value) => {
  expect(lookPersonal(name, [value])).toBe(true);
});

test.each([
  ["image", "logo@2x.png"],
  ["handle", "@example"],
  ["revenue", "91234567"],
  ["hotel", "91234567"],
  ["seen", "1735689600000"],
  ["last_contact", "2024-03-05"],
  ["device", "iPhone 15 Pro Max"],
  ["productId", UUID],
  ["article_id", "0108775015"],
  ["app", "10.20.30.40"],
  ["change", "+12.5"],
])("“%s” with %s is not", (name, value) => {
  expect(lookPersonal(name, [value])).toBe(false);
});

test("a slip does not make a tag personal, and a few do", () => {
  const towns = ["Oslo", "Lima", "Pune", "Graz"];
  const addresses = ["a", "b", "c"].map((name) => `${name}@example.com`);
  expect(lookPersonal("town", [...towns, addresses[0]])).toBe(false);
  expect(lookPersonal("town", [...towns, ...addresses])).toBe(true);
});

test("a mask shows nothing that follows an address", () => {
  expect(maskIdentifier("someone@example.com, +4791234567")).toBe("••••4567");
});
