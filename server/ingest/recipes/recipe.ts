import type { z } from "zod";
import type { Workbench } from "#engine/layers/workbench";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { Sql } from "#platform/warehouse/sql";
import type { Notice } from "#shared/notices";

/** One way of working a tag out from other data, such as by a formula. */
export interface RecipeKind<Definition> {
  /** The `source.type` of its tags. */
  readonly source: string;
  readonly schema: z.ZodType<Definition>;
  /** All that the values depend on besides the definition. It is asked often, so it leaves the engine alone. */
  readState(stores: Stores, catalog: Catalog, definition: Definition, now: Date): Promise<unknown>;
  /** Fills the table of assignments, in field 1. */
  assign(
    bench: Workbench,
    assignments: Sql,
    tag: CatalogTag,
    definition: Definition,
    now: Date,
  ): Promise<Assigned>;
}

interface Assigned {
  readonly warnings: readonly Notice[];
  /** The tags that the values came from. */
  readonly inputs: readonly CatalogTag[];
}
