import { expect, test } from "vitest";
import { lookPersonal } from "./look";
import { maskIdentifier, maskStray } from "./mask";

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
  ["ip", "10.0.0.7"],
  ["notes", "call +47 912 34 567 after five"],
  ["page", "https://example.com/?to=%2B4791234567"],
  ["page", `https://example.com/?idfa=${UUID}`],
  ["column 7", "06.12.34.56.78"],
  ["column 7", `{${UUID}}`],
  ["order_receiver", "13800138000"],
  ["phone", "912 34 567 ext. 5"],
  ["phone", "91234567.0"],
  ["phone_day", "030/1234567"],
  ["phone_at_signup", "91234567"],
  ["Telefon", "91234567"],
  ["mobilenum", "91234567"],
  ["device", "dGhpcyBpcyBh1IHRva2Vu"],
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
  ["change", "+1.23456789"],
  ["mobile", "12345.67"],
  ["mobile_revenue", "1234567"],
  ["revenue_idr", "13800138000"],
  ["phone_price", "1234567"],
  ["contact_count", "1234567"],
  ["device", "motorola_edge_30_pro"],
  ["device_model", "samsung-sm-g991b-20240305"],
  ["email_opened_at", "1735689600"],
  ["email_campaign", "spring_sale_20240305"],
  ["last_contact", "05.03.2024 10:30"],
  ["mobile_order_id", "912345678"],
  ["basket_id", "13800138000"],
  ["sku", "415-555-0132"],
  ["top_product_30d", UUID],
  ["手机订单号", "912345678"],
  ["library", "react@18.2.rc"],
])("“%s” with %s is not", (name, value) => {
  expect(lookPersonal(name, [value])).toBe(false);
});

test("a slip does not make a tag personal, and a few do", () => {
  const towns = ["Oslo", "Lima", "Pune", "Graz"];
  const addresses = ["a", "b", "c"].map((name) => `${name}@example.com`);
  expect(lookPersonal("town", [...towns, addresses[0]])).toBe(false);
  expect(lookPersonal("town", [...towns, ...addresses])).toBe(true);
});

test("a stray phone number is masked, and a time or an amount is not", () => {
  expect(maskStray("call +47 912 34 567")).toBe("•••• 567");
  for (const value of ["2024-03-05 10:30:00 +01:00", "+1.23456789", "13800138000"]) {
    expect(maskStray(value)).toBe(value);
  }
});

test("a mask shows nothing that follows an address", () => {
  expect(maskIdentifier("someone@example.com, +4791234567")).toBe("••••4567");
});
