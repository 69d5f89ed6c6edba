import pLimit from "p-limit";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { StatementOptions } from "#platform/warehouse/shard";
import { join, raw, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { scanLeaves } from "../rules/scan";
import { inDependencyOrder, type Leaf, type SetNode } from "../rules/sets";
import type { FlatNode, Supplied } from "./bitmaps/roaring";
import { bytesOf, chunksFor, measureSet, requireEveryone } from "./evaluate";

type Published = Pick<Catalog["workspace"], "codeEnd" | "everyone">;

// The engine's time to analyse a statement grows faster than its columns.
const LEAVES_PER_STATEMENT = 500;

// Bounds the bytes that are between the engine and the cache at any moment.
const twoAtATime = pLimit(2);

/** A buffer of its own, so that it can be handed to the worker without a copy. */
function concatenate(chunks: readonly Buffer[]): Uint8Array {
  const bytes = Buffer.allocUnsafeSlow(chunks.reduce((total, chunk) => total + chunk.length, 0));
  chunks.reduce((offset, chunk) => offset + chunk.copy(bytes, offset), 0);
  return bytes;
}

async function fetchBatch(
  warehouse: Warehouse,
  leaves: readonly Leaf[],
  codeEnd: number,
  options: StatementOptions,
): Promise<Supplied> {
  const names = leaves.map((_, index) => raw(`set${index}`));
  const reads = chunksFor(warehouse, leaves, codeEnd).flatMap((codes) => {
    const scan = scanLeaves(
      leaves,
      (leaf) => names[leaves.indexOf(leaf)] ?? raw(""),
      warehouse.buckets,
      codes,
    );
    const statement = sql`SELECT ${join(names)} FROM (${scan}) FORMAT RowBinary`;
    return warehouse.shards.map(
      (shard) => () =>
        shard.read(statement, async (bytes) => concatenate(await bytes.toArray()), options),
    );
  });
  return {
    keys: leaves.map(({ key }) => key),
    rows: await pLimit(2 * warehouse.shards.length).map(reads, (read) => read()),
  };
}

/** What is read here stays in the cache, so each read also counts everyone, to notice a shard that has lost data. */
async function fetchLeaves(
  { warehouse }: Stores,
  leaves: readonly Leaf[],
  { codeEnd, everyone }: Published,
  options: StatementOptions,
): Promise<Supplied[]> {
  const batches = Array.from(
    { length: Math.ceil(leaves.length / LEAVES_PER_STATEMENT) },
    (_, index) => leaves.slice(index * LEAVES_PER_STATEMENT, (index + 1) * LEAVES_PER_STATEMENT),
  );
  const [supplied, found] = await Promise.all([
    pLimit(1).map(batches, (batch) => fetchBatch(warehouse, batch, codeEnd, options)),
    measureSet(warehouse, everyone.allocation, options),
  ]);
  requireEveryone(found.users, everyone);
  return supplied;
}

/**
 * The size of each set, from bitmaps kept in memory. Only the leaves not seen lately are read from the engine.
 * Returns undefined if the rule is too large for the cache.
 */
export async function countInMemory(
  stores: Stores,
  sets: readonly SetNode[],
  published: Published,
  options: StatementOptions,
): Promise<number[] | undefined> {
  const cache = stores.memory.bitmaps;
  const all = inDependencyOrder(sets);
  const leaves = all.filter((node) => node.type === "leaf");
  if (bytesOf(all, published.codeEnd) >= cache.capacityBytes / 2) return undefined;

  const nodes = new Map(
    all.map((node): [string, FlatNode] => [
      node.key,
      node.type === "leaf"
        ? { type: "leaf" }
        : { type: node.type, children: node.children.map(({ key }) => key) },
    ]),
  );
  const request = { nodes, outputs: sets.map(({ key }) => key) };
  let reply = await cache.count(request);
  if (reply && "missing" in reply) {
    const missing = new Set(reply.missing);
    reply = await twoAtATime(async () => {
      const supplied = await fetchLeaves(
        stores,
        leaves.filter(({ key }) => missing.has(key)),
        published,
        options,
      );
      return cache.count({ ...request, supplied });
    });
  }
  // The reply can still lack bitmaps, if another person's request has just evicted them.
  return reply && "counts" in reply ? reply.counts : undefined;
}
