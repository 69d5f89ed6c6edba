import { chunk } from "es-toolkit";
import { among, raw, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";

const IDS_PER_STATEMENT = 1000;
const CODES_PER_STATEMENT = 5000;

/** Deletes the events and withdrawals of the codes in `purged_codes`, and what they did before they were known. */
export async function purgeEvents(warehouse: Warehouse, signal: AbortSignal): Promise<void> {
  const { home } = warehouse;
  const options = { signal, settings: { mutations_sync: 1 } };
  const purged = raw("purged_codes");
  await warehouse.runOnEveryShard(
    sql`ALTER TABLE events DELETE WHERE code IN (SELECT code FROM ${warehouse.local(purged)})`,
    options,
  );
  const withdrawers = await home.rows<{ code: number }>(
    sql`SELECT DISTINCT code FROM withdrawals WHERE code IN (SELECT code FROM ${warehouse.whole(purged)})`,
    { signal },
  );
  for (const some of chunk(withdrawers, CODES_PER_STATEMENT)) {
    const codes = some.map(({ code }) => code);
    await home.run(
      sql`ALTER TABLE withdrawals DELETE WHERE code IN ${among("UInt32", codes)}`,
      options,
    );
  }
  const links = await home.rows<{ anonymous: string }>(
    sql`SELECT anonymous FROM anonymous_links WHERE code IN (SELECT code FROM ${warehouse.whole(purged)})`,
    { signal },
  );
  for (const some of chunk(links, IDS_PER_STATEMENT)) {
    const ids = some.map(({ anonymous }) => anonymous);
    // The links go last, since an attempt that is cut short finds the events through them.
    for (const table of ["anonymous_events", "anonymous_withdrawals", "anonymous_links"]) {
      await home.run(
        sql`ALTER TABLE ${raw(table)} DELETE WHERE anonymous IN ${among("String", ids)}`,
        options,
      );
    }
  }
}
