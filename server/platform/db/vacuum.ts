// PGlite has no background processes, so nothing else reclaims its dead rows or tells its planner that a table grew.
import { type Poller, startPolling } from "../runtime/poll";
import type { Database } from "./types";

const PAUSE_MS = 10_000;
/** Transaction numbers wrap round after two billion, and rows that were not frozen by then would vanish. */
const OLDEST_UNFROZEN = 200_000_000;

/**
 * Vacuums and analyses each table of which a good part has changed, or whose rows are due to be frozen, as autovacuum
 * would. Returns their names.
 */
export async function vacuumChanged(db: Database, oldest = OLDEST_UNFROZEN): Promise<string[]> {
  // A session hands in its counts when it is idle, which PGlite's never quite is.
  await db.$executeRaw`SELECT pg_stat_force_next_flush()`;
  const tables = await db.$queryRaw<{ name: string }[]>`
    SELECT relid::regclass::text AS name FROM pg_stat_user_tables
    WHERE greatest(n_dead_tup, n_mod_since_analyze) > 200 + n_live_tup / 10
    UNION SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r' AND age(relfrozenxid) > ${oldest}::int`;
  // It holds up the whole process, so it takes one table at a time.
  for (const { name } of tables)
    await db.$executeRawUnsafe(`VACUUM (ANALYZE, TRUNCATE false) ${name}`);
  return tables.map(({ name }) => name);
}

export function startVacuuming(db: Database): Poller {
  return startPolling(PAUSE_MS, "The embedded PostgreSQL was not vacuumed", () =>
    vacuumChanged(db),
  );
}
