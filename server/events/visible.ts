import type { Catalog } from "../catalog/catalog";
import { allOf, isCommitted } from "../rules/events/sql";
import { SetBuilder } from "../rules/sets";
import { isMember } from "../segments/membership";
import { type Sql, sql } from "../warehouse/sql";
import type { Warehouse } from "../warehouse/warehouse";

/** The rows of `events` that count: committed, and not an erased user's. For a statement on each shard. */
export function isVisible({ buckets }: Warehouse, { workspace }: Catalog): Sql {
  const sets = new SetBuilder(workspace.everyone);
  const erased = sets.erased === sets.nobody ? [] : [sql`NOT ${isMember(sets.erased, buckets)}`];
  return allOf([isCommitted(workspace.events), ...erased]);
}
