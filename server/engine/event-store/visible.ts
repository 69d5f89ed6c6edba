import type { Catalog } from "#kernel/catalog/catalog";
import { type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { allOf, isCommitted } from "../rules/conditions/event-sql";
import { isMember } from "../rules/membership";
import { SetBuilder } from "../rules/sets";

/** The rows of `events` that count: committed, and neither an erased user's nor an absorbed part's. For a statement on each shard. */
export function isVisible({ buckets }: Warehouse, { workspace }: Catalog): Sql {
  const sets = new SetBuilder(workspace.everyone);
  const present = sets.gone === sets.nobody ? [] : [sql`NOT ${isMember(sets.gone, buckets)}`];
  return allOf([isCommitted(workspace.events), ...present]);
}
