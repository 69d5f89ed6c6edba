import type { Database } from "#platform/db/types";
import type { Catalog } from "./catalog";
import { loadCatalog, readRevision } from "./load";

export interface CatalogReader {
  read(): Promise<Catalog>;
  invalidate(): void;
}

/** Keeps the catalog between changes, so that a count does not wait for the metadata store. */
export class CatalogCache implements CatalogReader {
  private loading: Promise<Catalog> | undefined;
  private latest: Catalog | undefined;

  /** `shared` says that other instances write to the same database. */
  constructor(
    private readonly db: Database,
    private readonly shared: boolean,
  ) {}

  async read(): Promise<Catalog> {
    const revision = this.shared ? await readRevision(this.db) : 0;
    for (;;) {
      const loading = this.load();
      const catalog = await loading;
      this.latest = catalog;
      if (catalog.workspace.revision >= revision) return catalog;
      if (this.loading === loading) this.invalidate();
    }
  }

  invalidate(): void {
    this.loading = undefined;
  }

  private load(): Promise<Catalog> {
    this.loading ??= loadCatalog(this.db, this.latest).catch((error: unknown) => {
      this.invalidate();
      throw error;
    });
    return this.loading;
  }
}
