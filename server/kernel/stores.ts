import type { Memory } from "#engine/counts/memory";
import type { Settings } from "#platform/config/settings";
import type { Database } from "#platform/db/types";
import type { FileStore } from "#platform/files/store";
import type { Warehouse } from "#platform/warehouse/warehouse";
import type { CatalogReader } from "./catalog/cache";
import type { JobSignals } from "./jobs/signals";

/** Everything that a domain function reads or writes. */
export interface Stores {
  readonly settings: Settings;
  readonly db: Database;
  readonly warehouse: Warehouse;
  /** In a request or a job, it reads only what the actor may see. */
  readonly catalog: CatalogReader;
  /** In a request or a job: whether the actor may not see personal values. */
  readonly guardsPersonal?: boolean;
  readonly memory: Memory;
  readonly files: FileStore;
  readonly jobs: JobSignals;
}
