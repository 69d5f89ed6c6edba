import { sumOf } from "#engine/rules/conditions/event-sql";
import { suggestValues } from "#ingest/events/list";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Figures } from "#shared/analyses";
import { foldName } from "#shared/text";
import type { Analysis } from "./series";

/** A user is on one shard only, so the shards' numbers of users add up. */
export const FIGURES = raw("sum(rows) AS events, sum(holders) AS users, sum(amount) AS sum");

/** The engine sends a decimal as text. */
export type FiguresRow = Omit<Figures, "sum"> & { sum: string | number };

/** The sum over one event is that event's value, so a property that may not be listed may not be summed. */
export async function refuseGuardedSum(
  { stores, catalog, options }: Analysis,
  { event, sum }: { event: string; sum?: string | undefined },
): Promise<void> {
  if (sum === undefined || !stores.guardsPersonal) return;
  if (!catalog.workspace.events.names.has(foldName(event))) return;
  await suggestValues(stores, { event, property: sum, limit: 100 }, options.signal);
}

/** One shard's share of `FIGURES`. */
export function shareOfFigures(
  { reader }: Analysis,
  query: { event: string; sum?: string | undefined },
): Sql {
  const amount =
    query.sum === undefined ? sql`0` : sumOf(reader.numberProperty(query.event, query.sum));
  return sql`count() AS rows, groupBitmap(code) AS holders, ${amount} AS amount`;
}

export function toFigures(row: FiguresRow | undefined): Figures {
  return { events: row?.events ?? 0, users: row?.users ?? 0, sum: Number(row?.sum ?? 0) };
}
