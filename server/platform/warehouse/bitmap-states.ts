import { bitmapLibrary } from "./bitmaps/library";
import type { Bitmap } from "./bitmaps/types";

export const { RoaringBitmap32 } = bitmapLibrary;
export type { Bitmap };

/** Reads ClickHouse's `groupBitmap` states: a kind, a length, then a few plain codes or a Roaring bitmap. */
export function readStates(bytes: Buffer, into: readonly Bitmap[]): void {
  let offset = 0;
  const readLength = (): number => {
    let length = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = bytes.readUInt8(offset++);
      length += (byte & 0x7f) * 2 ** shift;
      if (byte < 0x80) return length;
    }
  };
  while (offset < bytes.length) {
    for (const bitmap of into) {
      const isSmall = bytes.readUInt8(offset++) === 0;
      const length = readLength();
      if (isSmall) {
        const codes = new Uint32Array(length);
        for (let index = 0; index < length; index++) {
          codes[index] = bytes.readUInt32LE(offset + index * 4);
        }
        bitmap.addMany(codes);
        offset += length * 4;
      } else {
        const bucket = RoaringBitmap32.deserialize(bytes.subarray(offset, offset + length), true);
        bitmap.orInPlace(bucket);
        bucket.clear();
        offset += length;
      }
    }
  }
}

/** Up to this many members, a `groupBitmap` state lists them plainly. */
const PLAIN_MEMBERS = 32;

export function words(numbers: readonly number[]): Buffer {
  const bytes = Buffer.allocUnsafe(4 * numbers.length);
  for (const [index, number] of numbers.entries()) bytes.writeUInt32LE(number, 4 * index);
  return bytes;
}

/** A length as RowBinary has it, with seven bits to a byte. */
export function toLength(length: number): number[] {
  return length > 0x7f ? [(length & 0x7f) | 0x80, ...toLength(length >>> 7)] : [length];
}

/** The inverse of `readStates`. */
export function toState(members: Bitmap | readonly number[]): Buffer {
  const size = "size" in members ? members.size : members.length;
  if (size <= PLAIN_MEMBERS) return Buffer.concat([Buffer.from([0, size]), words([...members])]);
  const bitmap = "size" in members ? members : new RoaringBitmap32(members);
  const bytes = bitmap.serialize(true);
  return Buffer.concat([Buffer.from([1, ...toLength(bytes.length)]), bytes]);
}
