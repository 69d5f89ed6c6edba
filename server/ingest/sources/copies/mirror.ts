// Conditions on events are worked out on every shard, so each has all of a lookup table's copy.

import { type Copy, copyTable, createCopyTable } from "#platform/warehouse/copy-table";
import { raw, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";

/** Sends the turns that follow `after`. A row that is sent twice does no harm, since a key's rows count once. */
export async function mirrorLookup(
  warehouse: Warehouse,
  copy: Copy,
  after: number,
  signal: AbortSignal,
): Promise<void> {
  if (copy.lookupKey === undefined) return;
  for (const shard of warehouse.shards.slice(1)) await createCopyTable(shard, copy, { signal });
  await warehouse.copyToOtherShards(
    copyTable(copy),
    sql`SELECT * FROM ${copyTable(copy)} WHERE turn > ${raw(after)} AND turn <= ${raw(copy.received)}`,
    { signal },
  );
}
