// Gathers what a small write stores, and sends it as one insert for each table and shard.
import { Readable } from "node:stream";
import { type Bitmap, RoaringBitmap32, toState, words } from "#platform/warehouse/bitmap-states";
import { insertRows } from "#platform/warehouse/insert";
import type { StatementOptions } from "#platform/warehouse/shard";
import { raw, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import type { BitmapPiece } from "../../rules/sets";
import { allOf } from "../workbench";
import type { HeldValue } from "./columns";

interface RowOf {
  bitmaps: { low: number; high: number; bucket: number; state: Buffer };
  postings: { low: number; first: number; last: number; ordinals: number[]; codes: number[] };
  small_layers: {
    codes: readonly number[];
    ordinals?: unknown;
    received?: unknown;
    canonical?: unknown;
  };
  tag_values: HeldValue & { ordinal: number; users: number };
  value_totals: HeldValue & { users: number };
}

type Table = keyof RowOf;
export type Row<Name extends Table> = RowOf[Name] & { version: number; field: number };

export class Rows {
  /** By the shard's position. */
  private readonly shares: { [Name in Table]: Row<Name>[] }[];

  constructor(private readonly warehouse: Warehouse) {
    this.shares = warehouse.shards.map(() => ({
      bitmaps: [],
      postings: [],
      small_layers: [],
      tag_values: [],
      value_totals: [],
    }));
  }

  /** Values are kept on the first shard. */
  add<Name extends Table>(table: Name, row: Row<Name>, shard = 0): void {
    this.shares[shard]?.[table].push(row);
  }

  /** Of all shards. */
  of<Name extends Table>(table: Name): Row<Name>[] {
    return this.shares.flatMap((share): Row<Name>[] => share[table]);
  }

  /** `codes` are in order. */
  addBitmap(piece: BitmapPiece, codes: readonly number[]): void {
    const { shift } = this.warehouse.buckets;
    for (let start = 0, end = 0; start < codes.length; start = end) {
      const bucket = (codes[start] as number) >>> shift;
      while (end < codes.length && (codes[end] as number) >>> shift === bucket) end++;
      this.addBucket(piece, bucket, codes.slice(start, end));
    }
  }

  /** An allocation's own set, of any size. */
  addSet(allocation: number, members: Bitmap): void {
    const { size } = this.warehouse.buckets;
    for (let from = 0; from <= members.maximum(); from += size) {
      const own = RoaringBitmap32.fromRange(from, from + size).andInPlace(members);
      own.runOptimize();
      if (own.size > 0) this.addBucket({ allocation, field: 0, low: 0, high: 0 }, from / size, own);
    }
  }

  /** Resolves once they are all on disk. */
  send(options: StatementOptions): Promise<void> {
    return allOf(
      this.warehouse.shards.flatMap((shard, position) => {
        const { bitmaps = [], ...others } = this.shares[position] ?? {};
        const binary = bitmaps.flatMap(({ version, field, low, high, bucket, state }) => [
          words([version, field, low, high, bucket]),
          state,
        ]);
        const bytes = Readable.from([Buffer.concat(binary)], { objectMode: false });
        return [
          ...(binary.length > 0
            ? [shard.write(sql`INSERT INTO bitmaps FORMAT RowBinary`, bytes, options)]
            : []),
          ...Object.entries<object[]>(others).map(([table, rows]) =>
            insertRows(shard, raw(table), rows, options),
          ),
        ];
      }),
    );
  }

  private addBucket(
    { allocation: version, field, low, high }: BitmapPiece,
    bucket: number,
    members: Bitmap | readonly number[],
  ): void {
    const { buckets } = this.warehouse;
    const row = { version, field, low, high, bucket, state: toState(members) };
    this.add("bitmaps", row, buckets.shardOf(bucket * buckets.size));
  }
}
