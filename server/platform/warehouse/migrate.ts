import { CorralError } from "#shared/errors";
import { MIGRATIONS } from "./migrations";
import { DURABLE } from "./schema";
import type { Shard } from "./shard";
import { raw, Sql, sql } from "./sql";
import type { Warehouse } from "./warehouse";

interface Stamp {
  identity: string;
  position: number;
  format: number;
}

async function readStamp(shard: Shard): Promise<Stamp | undefined> {
  await shard.run(sql`
    CREATE TABLE IF NOT EXISTS stamps (identity String, position UInt32, format UInt32)
    ENGINE = MergeTree ORDER BY format SETTINGS ${DURABLE}`);
  const [stamp] = await shard.rows<Stamp>(sql`SELECT * FROM stamps ORDER BY format DESC LIMIT 1`);
  return stamp;
}

/**
 * Checks that each shard belongs to this workspace, at this position, and brings its tables up to date.
 * Only one instance may call it at a time.
 * The first `shardsWithData` shards must be known already: an empty one in their place would lower every count.
 */
export async function migrateShards(
  shards: readonly Shard[],
  identity: string,
  shardsWithData: number,
): Promise<void> {
  const stamps = await Promise.all(shards.map(readStamp));
  for (const [position, stamp] of stamps.entries()) {
    const belongs = stamp
      ? stamp.identity === identity && stamp.position === position
      : position >= shardsWithData;
    if (!belongs) throw new CorralError("workspace.wrongShard", { shard: position + 1 });
    if (stamp && stamp.format > MIGRATIONS.length) {
      throw new CorralError("workspace.newerFormat", {
        found: stamp.format,
        known: MIGRATIONS.length,
      });
    }
  }
  for (const [position, shard] of shards.entries()) {
    for (const [index, steps] of MIGRATIONS.entries()) {
      if (index < (stamps[position]?.format ?? 0)) continue;
      for (const step of steps) await (step instanceof Sql ? shard.run(step) : step(shard));
      await shard.run(sql`INSERT INTO stamps SELECT ${identity}, ${position}, ${index + 1}`);
    }
  }
}

/**
 * Checks that the cluster's own definition leads to the same shards, in the same order, as Corral reaches over
 * HTTP. Each shard must answer for itself that way too, subqueries included.
 */
export async function checkRouting(warehouse: Warehouse): Promise<void> {
  if (warehouse.shards.length === 1) return;
  const stamps = warehouse.local(raw("stamps"));
  const own = sql`SELECT (SELECT max(position) FROM ${stamps}) AS position`;
  const answers = await warehouse.home.rows<{ position: number }>(
    sql`SELECT position FROM ${warehouse.distributed(own)} ORDER BY shardNum()`,
  );
  const found = answers.map(({ position }) => position + 1).join(", ");
  const expected = warehouse.shards.map((_, position) => position + 1).join(", ");
  if (found !== expected) throw new CorralError("cluster.misrouted", { found, expected });
}
