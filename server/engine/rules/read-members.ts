import { type Bitmap, RoaringBitmap32, readStates } from "#platform/warehouse/bitmap-states";
import { sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { compileAllMembers } from "./compile";
import type { SetNode } from "./sets";

/** The members of different sets among some whole buckets of codes, by set key. */
export async function readMembers(
  warehouse: Warehouse,
  sets: readonly SetNode[],
  codes: { from: number; to: number },
  signal?: AbortSignal,
): Promise<Map<string, Bitmap>> {
  const members = new Map(sets.map(({ key }) => [key, new RoaringBitmap32()]));
  const select = compileAllMembers(sets, warehouse.buckets, codes);
  for (const shard of warehouse.shards) {
    const chunks = await shard.read(sql`${select} FORMAT RowBinary`, (bytes) => bytes.toArray(), {
      signal,
      settings: { wait_end_of_query: 1 },
    });
    readStates(Buffer.concat(chunks), [...members.values()]);
  }
  return members;
}
