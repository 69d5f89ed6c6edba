import { z } from "zod";
import { join, raw, type Sql, sql } from "./sql";

/** From `fromBucket` on, bucket B lives on shard `B % shards`. Adding shards appends an entry. */
export const placementSchema = z.array(z.object({ fromBucket: z.int(), shards: z.int() })).min(1);
export type Placement = z.infer<typeof placementSchema>;

/** Codes from `from` up to, not including, `to`. */
export interface CodeRange {
  readonly from: number;
  readonly to: number;
}

export class Buckets {
  constructor(
    readonly shift: number,
    readonly placement: Placement,
  ) {}

  get size(): number {
    return 2 ** this.shift;
  }

  /** The bucket of the column `code`. */
  get ofCode(): Sql {
    return sql`toUInt32(bitShiftRight(code, ${raw(this.shift)}))`;
  }

  /** The position of the shard that holds the column `code`. */
  get shardOfCode(): Sql {
    const cases = this.placement
      .toReversed()
      .map(
        ({ fromBucket, shards }) =>
          sql`${this.ofCode} >= ${raw(fromBucket)}, ${this.ofCode} % ${raw(shards)}`,
      );
    return sql`multiIf(${join(cases)}, 0)`;
  }

  /** As `shardOfCode`, for a code that is known. */
  shardOf(code: number): number {
    const bucket = code >>> this.shift;
    return (
      bucket % (this.placement.findLast(({ fromBucket }) => bucket >= fromBucket)?.shards ?? 1)
    );
  }

  /** Cuts the codes below `end` into runs of whole buckets, each of about `codes` codes. */
  chunks(end: number, codes: number): CodeRange[] {
    const step = Math.max(1, Math.floor(codes / this.size)) * this.size;
    return Array.from({ length: Math.ceil(end / step) }, (_, index) => ({
      from: index * step,
      to: (index + 1) * step,
    }));
  }
}
