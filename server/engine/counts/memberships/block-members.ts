import type { Bitmap } from "#platform/warehouse/bitmap-states";

/** Plain bits are chosen if they take at most this many times the bitmap's bytes. */
const MOST_GROWTH = 4;

/** A set's members within one block of codes. */
export interface BlockMembers {
  readonly bytes: number;
  has(code: number): boolean;
}

class PlainBits implements BlockMembers {
  private readonly bits: Uint8Array;

  constructor(
    bitmap: Bitmap,
    private readonly from: number,
    readonly bytes: number,
  ) {
    const bits = new Uint8Array(bytes);
    const codes = bitmap.toUint32Array();
    for (let index = 0; index < codes.length; index++) {
      const place = (codes[index] as number) - from;
      bits[place >>> 3] = (bits[place >>> 3] as number) | (1 << (place & 7));
    }
    this.bits = bits;
  }

  has(code: number): boolean {
    const place = code - this.from;
    return ((this.bits[place >>> 3] as number) & (1 << (place & 7))) !== 0;
  }
}

/**
 * Roaring reaches a bit through a chain of pointers, and over hundreds of audiences the waits for memory
 * are half of a look-up. So a set that hardly compresses is unpacked, and its bit is one read away.
 */
export function blockMembers(bitmap: Bitmap, codes: { from: number; to: number }): BlockMembers {
  const bytes = bitmap.getSerializationSizeInBytes(true);
  const plainBytes = (codes.to - codes.from) / 8;
  if (plainBytes <= bytes * MOST_GROWTH) return new PlainBits(bitmap, codes.from, plainBytes);
  return { bytes, has: (code) => bitmap.has(code) };
}
