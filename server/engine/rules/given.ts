// A set that was worked out beforehand and is stored nowhere. It travels with each statement that reads it, so it
// needs no allocation and cannot be collected under a reader.
import { range } from "es-toolkit";
import { type Bitmap, RoaringBitmap32, toState } from "#platform/warehouse/bitmap-states";
import type { Buckets, CodeRange } from "#platform/warehouse/buckets";
import { array, join, type Sql, sql } from "#platform/warehouse/sql";

/** In Base64 this stays under the 128 KiB that a server allows one parameter. */
const BYTES_PER_PARAMETER = 90_000;

export class GivenPiece {
  readonly users: number;
  readonly bytes: number;
  /** The engine's `groupBitmap` state of each bucket that has members. */
  readonly states = new Map<number, Buffer>();

  /** The key covers all that the members were worked out from. They must not change afterwards. */
  constructor(
    readonly key: string,
    private readonly members: Bitmap,
    private readonly buckets: Buckets,
  ) {
    members.runOptimize();
    this.users = members.size;
    this.bytes = members.getSerializationSizeInBytes(true);
    for (const { from, to } of buckets.chunks(members.maximum() + 1, buckets.size)) {
      const own = RoaringBitmap32.fromRange(from, to).andInPlace(members);
      if (!own.isEmpty) this.states.set(from / buckets.size, toState(own));
      own.clear();
    }
  }

  has(code: number): boolean {
    return this.members.has(code);
  }

  /** Rows of `bucket` and `members`. Each shard gives only the buckets that it holds of the allocation `everyone`. */
  select({ from, to }: CodeRange, everyone: number): Sql {
    const { size } = this.buckets;
    const wanted = [...this.states].filter(
      ([bucket]) => bucket * size >= from && bucket * size < to,
    );
    const all = Buffer.concat(wanted.map(([, state]) => state));
    const texts = range(0, all.length + 1, BYTES_PER_PARAMETER).map(
      (start) => sql`${all.toString("base64", start, start + BYTES_PER_PARAMETER)}`,
    );
    const lengths = array(
      "UInt32",
      wanted.map(([, state]) => state.length),
    );
    return sql`
      SELECT bucket, CAST(substring(base64Decode(concat(${join(texts)})), ending - bytes + 1, bytes),
        'AggregateFunction(groupBitmap, UInt32)') AS members
      FROM system.one
      ARRAY JOIN ${array(
        "UInt32",
        wanted.map(([bucket]) => bucket),
      )} AS bucket, ${lengths} AS bytes, arrayCumSum(${lengths}) AS ending
      WHERE bucket IN (SELECT bucket FROM bitmaps WHERE version = ${everyone} AND field = 0)`;
  }
}
