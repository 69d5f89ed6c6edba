import type { Run } from "#engine/layers/run";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { isMember } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import { measureSet } from "#engine/rules/stored-sets";
import type { StoredSet } from "#kernel/catalog/catalog";
import { among, bound, type Sql, sql } from "#platform/warehouse/sql";

/** A 64-bit number drawn for the dictionary's `id`. It is the same in every workspace and release. */
export function drawn(seed: string, purpose: "limit" | "arm"): Sql {
  return sql`halfMD5(concat(${`${seed}:${purpose}:`}, id))`;
}

/** The users who had an ID in a package in the last days, other than in one of this delivery. */
export async function findRecent(
  run: Run,
  days: number,
  deliveryId: string | undefined,
): Promise<SetNode> {
  const { db, warehouse } = run.stores;
  const exposures = await db.exposure.findMany({
    where: { createdAt: { gt: new Date(Date.now() - days * 86_400_000) } },
    select: { edition: true, deliveryId: true },
  });
  const editions = exposures.flatMap((exposure) =>
    exposure.deliveryId === deliveryId ? [] : exposure.edition,
  );
  if (editions.length === 0) return run.sets.nobody;
  const allocation = await run.draft("scratch");
  await warehouse.runOnEveryShard(
    sql`INSERT INTO bitmaps
      SELECT ${allocation}, 0, 0, 0, bucket, groupBitmapMergeState(members)
      FROM exposures WHERE edition IN ${among("UInt32", editions)} GROUP BY bucket`,
    run.options,
  );
  return run.kept(await measureSet(warehouse, allocation, run.options));
}

/** Stores the `limit` members who drew the lowest numbers. There must be more members than that. */
export async function storeSample(
  run: Run,
  members: SetNode,
  limit: number,
  seed: string,
): Promise<StoredSet> {
  const { warehouse } = run.stores;
  const bench = await openWorkbench(run, "snapshot");
  const lots = await bench.createEverywhere("lots", sql`code UInt32, lot UInt64`);
  await warehouse.runOnEveryShard(
    sql`INSERT INTO ${lots} SELECT code, ${drawn(seed, "limit")} FROM dictionary WHERE ${isMember(members, warehouse.buckets)}`,
    run.options,
  );
  return storeLowest(run, bench, lots, limit);
}

/** Stores the `limit` users with the lowest `lot` in a table on every shard, as the bench's own set. */
export async function storeLowest(
  run: Run,
  bench: Workbench,
  lots: Sql,
  limit: number,
): Promise<StoredSet> {
  const { warehouse } = run.stores;
  // Only the one bin in which the last place falls has to be sorted.
  const binOf = sql`bitShiftRight(lot, 52)`;
  const { bin, before } = await bench.row<{ bin: number; before: number }>(sql`
    SELECT bin, upTo - users AS before FROM (
      SELECT bin, users, sum(users) OVER (ORDER BY bin) AS upTo
      FROM (SELECT ${binOf} AS bin, count() AS users FROM ${warehouse.whole(lots)} GROUP BY bin))
    WHERE upTo >= ${limit} ORDER BY bin LIMIT 1`);
  const last = await bench.row<{ digits: string; code: number }>(sql`
    SELECT toString(lot) AS digits, code FROM ${warehouse.whole(lots)} WHERE ${binOf} = ${bin}
    ORDER BY lot, code LIMIT 1 OFFSET ${limit - before - 1}`);
  return run.storeCodes(
    bench.allocation,
    sql`${lots} WHERE (lot, code) <= (${bound("UInt64", last.digits)}, ${last.code})`,
  );
}
