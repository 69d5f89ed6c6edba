import { join } from "node:path";
import { CatalogCache, type CatalogReader } from "./catalog/cache";
import { openDatabase } from "./db/open";
import type { Database } from "./db/types";
import { Memory } from "./estimates/memory";
import { openFileStore } from "./files/open";
import type { FileStore } from "./files/store";
import { createJobSignals, type JobSignals } from "./jobs/signals";
import type { Settings } from "./settings";
import { connect } from "./warehouse/connect";
import { startEngine } from "./warehouse/embedded/supervisor";
import type { Warehouse } from "./warehouse/warehouse";
import { openWorkspace } from "./workspace/open";

/** Everything that a domain function reads or writes. */
export interface Stores {
  readonly settings: Settings;
  readonly db: Database;
  readonly warehouse: Warehouse;
  /** In a request or a job, it reads only what the actor may see. */
  readonly catalog: CatalogReader;
  readonly memory: Memory;
  readonly files: FileStore;
  readonly jobs: JobSignals;
}

export async function openStores(settings: Settings): Promise<Stores & { close(): Promise<void> }> {
  const closers: (() => Promise<unknown>)[] = [];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };

  try {
    // The engine goes first: it locks the data directory, and PGlite does not.
    let address = settings.clickhouseUrl;
    if (address === undefined) {
      const engine = await startEngine({
        directory: join(settings.dataDirectory, "clickhouse"),
        memoryBytes: settings.engineMemoryBytes,
      });
      closers.push(engine.stop);
      address = engine.url;
    }
    const topology = await connect(address, settings.clickhouseCluster);
    closers.push(() => Promise.all(topology.shards.map((shard) => shard.close())));

    const { db, close: closeDatabase } = await openDatabase(settings);
    closers.push(closeDatabase);

    const files = await openFileStore(settings);
    closers.push(async () => files.close());

    const warehouse = await openWorkspace(db, topology, settings);
    const memory = new Memory();
    closers.push(() => memory.clear());
    return {
      settings,
      db,
      warehouse,
      catalog: new CatalogCache(db, settings.databaseUrl !== undefined),
      memory,
      files,
      jobs: createJobSignals(),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
