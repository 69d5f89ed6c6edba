import { expect, test } from "vitest";
import { RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import { blockMembers } from "./block-members";

const SIZE = 2 ** 20;

test.each([
  ["dense", 0, 3],
  ["dense", 2 ** 32 - SIZE, 5],
  ["sparse", 7 * SIZE, 1023],
])("a %s set in the block from %i keeps its members", (density, from, step) => {
  const codes = Array.from({ length: SIZE }, (_, place) => from + place);
  const isMember = (code) => (code - from) % step === 0;
  const members = blockMembers(new RoaringBitmap32(codes.filter(isMember)), {
    from,
    to: from + SIZE,
  });
  expect(codes.filter((code) => members.has(code) !== isMember(code))).toEqual([]);
  expect(members.bytes === SIZE / 8).toBe(density === "dense");
});
