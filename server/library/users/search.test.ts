// A search gives the same users before its indexes are built and after.
import { hash } from "node:crypto";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { systemActor } from "#kernel/actor/actor";
import { csv } from "#testing/matching";
import { importCsv, openTestStores } from "#testing/stores";
import { searchUsers } from "./search";
import { buildIndexes, isIndexing } from "./search-indexes";
import * as scanning from "./search-scan";

// Enough that a search does not build their indexes itself.
const users = Array.from({ length: 21_000 }, (_, n) => ({
  id: `u${n}`,
  email: n < 150 ? "Office@example.com" : n < 2400 ? "none@example.com" : `P${n}@Example.com`,
  phone: n === 3000 ? "0151 2345 6789" : `+4915120${String(n).padStart(6, "0")}`,
}));
const identifiers = ["email", "phone"].map((type) => ({ type, column: type }));
let stores;

beforeAll(async () => {
  stores = await openTestStores();
  const rows = users.map((user) => Object.values(user));
  await importCsv(stores, csv("id,email,phone", ...rows), { identifiers, country: "DE" });
  await importCsv(
    stores,
    csv("id,email,digest", `u5000,p5001@example.com,${hash("sha256", "hid@example.com")}`),
    {
      identifiers: [identifiers[0], { type: "email:sha256", column: "digest" }],
    },
  );
});
afterAll(() => stores.close());

const search = (text) => searchUsers(stores, systemActor, { text });
const found = (type, form, ...ids) => ids.map((id) => ({ id, matches: [{ type, form }] }));
const CASES = [
  [" p4000@EXAMPLE.com", found("email", "raw", "u4000")],
  [hash("md5", "p4000@example.com"), found("email", "md5", "u4000")],
  [hash("sha256", "p4000@example.com").toUpperCase(), found("email", "sha256", "u4000")],
  ["p5000@example.com", []],
  ["p5001@example.com", found("email", "raw", "u5000", "u5001")],
  ["Hid@example.com", found("email:sha256", "raw", "u5000")],
  ["+49 151 23456789", found("phone", "raw", "u3000")],
  ["0151 2345 6789", found("phone", "raw", "u3000")],
  [hash("sha256", "+4915123456789"), found("phone", "sha256", "u3000")],
  [hash("md5", "u7"), found("user", "md5", "u7")],
  [hash("md5", ""), []],
];

test("with and without indexes, each spelling finds just its users", async () => {
  const scans = vi.spyOn(scanning, "scan");
  const hasScanned = () =>
    scans.mock.calls.some(([, , , { types, userIds }]) => types.length > 0 || userIds);
  const crowds = [];
  for (const isIndexed of [false, true]) {
    if (isIndexed) await buildIndexes(stores);
    expect(await isIndexing(stores)).toBe(!isIndexed);
    scans.mockClear();
    for (const [text, expected] of CASES)
      expect((await search(text)).users, text).toEqual(expected);
    expect(hasScanned()).toBe(!isIndexed);
    crowds.push([await search("office@example.com"), await search("none@example.com")]);
  }
  expect(crowds[1]).toEqual(crowds[0]);
  for (const { users, more } of crowds[1]) expect([users.length, more]).toEqual([100, true]);
});
