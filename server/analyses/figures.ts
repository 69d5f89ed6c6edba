import { guardValues, markOfProperty } from "../personal/properties";
import { sumOf } from "../rules/events/sql";
import type { Figures } from "../shared/analyses";
import { raw, type Sql, sql } from "../warehouse/sql";
import type { Analysis } from "./series";

/** A user is on one shard only, so the shards' numbers of users add up. */
export const FIGURES = raw("sum(rows) AS events, sum(holders) AS users, sum(amount) AS sum");

/** The engine sends a decimal as text. */
export type FiguresRow = Omit<Figures, "sum"> & { sum: string | number };

/** One shard's share of `FIGURES`. */
export function shareOfFigures(
  { stores, catalog, reader }: Analysis,
  query: { event: string; sum?: string | undefined },
): Sql {
  // The sum for an audience of one is that user's value.
  if (query.sum !== undefined) {
    guardValues(stores, query.sum, markOfProperty(catalog, query.event, query.sum), []);
  }
  const amount =
    query.sum === undefined ? sql`0` : sumOf(reader.numberProperty(query.event, query.sum));
  return sql`count() AS rows, groupBitmap(code) AS holders, ${amount} AS amount`;
}

export function toFigures(row: FiguresRow | undefined): Figures {
  return { events: row?.events ?? 0, users: row?.users ?? 0, sum: Number(row?.sum ?? 0) };
}
