// A part's events stay under its own code, where no reader counts them, and its person has copies. So a question
// about events reads one user's rows on one shard, as ever, and an undo has only to hide the copies.
import type { Catalog } from "#kernel/catalog/catalog";
import type { StatementOptions } from "#platform/warehouse/shard";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";

interface Mirroring extends Pick<NonNullable<Catalog["workspace"]["grouping"]>, "mirror"> {
  /** A test of the rows to copy, which each shard can run. */
  readonly rows: Sql;
  /** On the first shard: each `code` with its `person`. */
  readonly parts: Sql;
  readonly batch: number;
}

/** A copy's generation is its original's, or else its original's batch, so whatever hides the one hides the other. */
export function mirrorEvents(
  warehouse: Warehouse,
  { rows, parts, batch, mirror }: Mirroring,
  options: StatementOptions,
): Promise<void> {
  const originals = sql`SELECT if(generation = 0, batch, generation) AS origin, code, event, time, properties
    FROM events WHERE mirror = 0 AND ${rows}`;
  return warehouse.home.run(
    sql`INSERT INTO ${warehouse.spread(raw("events"))}
      SELECT ${batch}, origin, person, event, time, properties, ${mirror}
      FROM ${warehouse.gathered(originals)} AS originals
      JOIN (SELECT code, person FROM ${parts} WHERE code != person) AS absorbed USING code`,
    { ...options, settings: { query_plan_join_swap_table: 0, max_insert_threads: 1 } },
  );
}
