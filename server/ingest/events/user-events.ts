import { whileWaiting } from "#engine/counts/options";
import { isCommitted, MILLISECONDS } from "#engine/rules/conditions/event-sql";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { maskProperties } from "#library/personal/properties";
import { requireCode } from "#library/users/user";
import type { StatementOptions } from "#platform/warehouse/shard";
import { among, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import type { UserEvent, UserEventQuery, UserEvents } from "#shared/events";
import { foldName } from "#shared/text";

/** Newest first. Without a page, all of them. */
export async function readEventsOf(
  warehouse: Warehouse,
  { workspace: { events } }: Catalog,
  code: number,
  { event, limit = 2 ** 32 - 1, offset = 0 }: Partial<UserEventQuery>,
  options: StatementOptions,
): Promise<UserEvent[]> {
  // Naming every event lets the index go straight to the user within each.
  const names = event === undefined ? [...events.names.keys()] : [foldName(event).toWellFormed()];
  const rows = await warehouse.rowsOfEveryShard<Omit<UserEvent, "time"> & { at: number }>(
    sql`SELECT event, ${MILLISECONDS} AS at, properties FROM events
      WHERE event IN ${among("String", names)} AND code = ${code} AND ${isCommitted(events)}
      ORDER BY time DESC, batch DESC, event, properties LIMIT ${limit} OFFSET ${offset}`,
    options,
  );
  return rows.map(({ event: key, at, properties }) => ({
    event: events.names.get(key)?.name ?? key,
    time: new Date(at).toISOString(),
    properties,
  }));
}

export async function listUserEvents(
  stores: Stores,
  query: UserEventQuery,
  signal?: AbortSignal,
): Promise<UserEvents> {
  const { warehouse } = stores;
  const options = whileWaiting(signal);
  const catalog = await stores.catalog.read();
  const code = await requireCode(warehouse, catalog, query.id, options);
  const page = { ...query, limit: query.limit + 1 };
  const events = await readEventsOf(warehouse, catalog, code, page, options);
  const shown = events.slice(0, query.limit).map((each) => ({
    ...each,
    ...(stores.guardsPersonal && {
      properties: maskProperties(catalog, each.event, each.properties),
    }),
  }));
  return { events: shown, more: events.length > query.limit };
}

export async function listAnonymousIds(
  { home }: Warehouse,
  { workspace }: Catalog,
  codes: readonly number[],
): Promise<string[]> {
  const rows = await home.rows<{ anonymous: string }>(
    sql`SELECT anonymous FROM anonymous_links
      WHERE code IN ${among("UInt32", codes)} AND ${isCommitted(workspace.events)} ORDER BY anonymous`,
  );
  return rows.map(({ anonymous }) => anonymous);
}
