import { statfs } from "node:fs/promises";
import type { Stores } from "#kernel/stores";
import type { Shard } from "#platform/warehouse/shard";
import { sql } from "#platform/warehouse/sql";
import { type Storage, type StoragePart, storagePartSchema } from "#shared/operations";

/** The first match counts. */
const TABLE_PARTS: readonly (readonly [RegExp, StoragePart])[] = [
  [/^scratch_/, "scratch"],
  [/^(segment_|blocks_|small_layers$|own_values$)/, "users"],
  [/^(bitmaps|postings|tag_values|value_totals)$/, "indexes"],
  [/^(dictionary$|parts_|links_)/, "dictionary"],
  [/event/, "events"],
  [/^(lines_|assignments_|exposures$)/, "deliveries"],
  [/^(suppressed|erased|withheld|purged|consent)_/, "privacy"],
];

interface EngineUsage {
  tables: { table: string; bytes: number }[];
  freeBytes: number;
  totalBytes: number;
}

export async function measureEngine(shard: Shard, signal?: AbortSignal): Promise<EngineUsage> {
  // Parts that a merge has replaced count too, since they take up the disk until they are removed.
  const tables = await shard.rows<EngineUsage["tables"][number]>(
    sql`SELECT table, sum(bytes_on_disk) AS bytes FROM system.parts
      WHERE database = currentDatabase() GROUP BY table`,
    { signal },
  );
  const disk = await shard.row<Omit<EngineUsage, "tables">>(
    sql`SELECT sum(free_space) AS freeBytes, sum(total_space) AS totalBytes FROM system.disks
      WHERE name = 'default'`,
    { signal },
  );
  return { tables, ...disk };
}

function partOfFile(key: string): StoragePart {
  if (key.startsWith("packages/")) return "packages";
  return key.startsWith("backups/") ? "backups" : "uploads";
}

export async function measureStorage(stores: Stores, signal?: AbortSignal): Promise<Storage> {
  const { db, files, settings, warehouse } = stores;
  const totals = new Map(storagePartSchema.options.map((part) => [part, 0]));
  const add = (part: StoragePart, bytes: number): unknown =>
    totals.set(part, (totals.get(part) ?? 0) + bytes);

  const shards = await Promise.all(warehouse.shards.map((shard) => measureEngine(shard, signal)));
  for (const { table, bytes } of shards.flatMap(({ tables }) => tables)) {
    add(TABLE_PARTS.find(([pattern]) => pattern.test(table))?.[1] ?? "other", bytes);
  }
  for (const { key, bytes } of await files.list()) add(partOfFile(key), bytes);
  const [metadata] = await db.$queryRaw<{ bytes: number }[]>`
    SELECT sum(pg_total_relation_size(oid))::float8 AS bytes FROM pg_class
    WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace`;
  add("metadata", metadata?.bytes ?? 0);

  const { bavail, blocks, bsize } = await statfs(settings.dataDirectory);
  const external = settings.clickhouseUrl ? shards : [];
  return {
    parts: [...totals].map(([part, bytes]) => ({ part, bytes })),
    disks: [
      { shard: null, freeBytes: bavail * bsize, totalBytes: blocks * bsize },
      ...external.map(({ freeBytes, totalBytes }, index) => ({
        shard: index + 1,
        freeBytes,
        totalBytes,
      })),
    ],
    reserveBytes: settings.diskReserveBytes,
  };
}
