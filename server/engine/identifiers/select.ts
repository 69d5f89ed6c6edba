import type { CatalogIdentifierType } from "#kernel/catalog/catalog";
import type { Buckets } from "#platform/warehouse/buckets";
import { fieldColumn, layerRows } from "#platform/warehouse/schema";
import { raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { overriddenIn, throughLayers } from "../rules/layers";
import { isMember, isMemberIn } from "../rules/membership";
import type { SetBuilder, SetNode } from "../rules/sets";
import { reachesSomeone } from "./placeholders";
import { withHyphens } from "./spellings";

/** Of the columns of `selectIdentifiers`: a phone number that could not be read stands for itself. */
export const CANONICAL_OR_RECEIVED = raw("if(canonical = '', received, canonical)");

/** The two bitmaps of an identifier's field: who has one, and, for phones, who has one that could be read. */
export const HOLDERS = { any: 1, readable: 2 } as const;

/** The users who have an identifier of the type. Only one with a canonical form can be hashed. */
export function holdersOf(type: CatalogIdentifierType, sets: SetBuilder, toHash: boolean): SetNode {
  const ordinal = toHash && type.form === "phone" ? HOLDERS.readable : HOLDERS.any;
  return throughLayers(sets, type.layers, ({ allocation, field, touched }) =>
    sets.leaf([{ allocation, field, low: 1, high: ordinal }], [], touched),
  );
}

/**
 * On each shard: `code`, `received` and `canonical` for every identifier of the type that the users have.
 * `canonical` is empty for a phone number that could not be read. Rows in which no identifier passes
 * `test`, an expression of those two, are dropped before any other work is done on them.
 */
export function selectIdentifiers(
  type: CatalogIdentifierType,
  sets: SetBuilder,
  users: SetNode,
  buckets: Buckets,
  test?: (received: Sql, canonical: Sql) => Sql,
): Sql {
  const selects = type.layers.map((layer) => {
    const shown = sets.except(users, overriddenIn(sets, type.layers, layer));
    const column = fieldColumn(layer.field);
    const expansion = {
      upper: sql`${column} AS received`,
      lower: sql`${column} AS received`,
      keep: sql`${column} AS received`,
      phone: sql`${column} AS received, ${column}_canonical AS international`,
    }[type.form];
    const cased = {
      upper: "upper(received)",
      lower: "lowerUTF8(received)",
      keep: "received",
      phone: "international",
    }[type.form];
    const canonical = withHyphens(type, raw(cased));
    const passes = test?.(raw("received"), canonical);
    const lambda =
      passes && type.form === "phone"
        ? sql`(received, international) -> ${passes}, ${column}, ${column}_canonical`
        : passes && sql`received -> ${passes}, ${column}`;
    // Only a table takes a PREWHERE, and a small layer has none.
    const narrowed = lambda
      ? sql`${raw(layer.small ? "WHERE" : "PREWHERE")} arrayExists(${lambda}) ${raw(layer.small ? "AND" : "WHERE")}`
      : sql`WHERE`;
    return sql`
      SELECT code, received, ${canonical} AS canonical
      FROM (SELECT * FROM ${layerRows(layer)} ${narrowed} ${isMemberIn(sets, layer, shown, buckets)})
      ARRAY JOIN ${expansion}
      WHERE ${reachesSomeone(raw("received"), type.hash)}`;
  });
  return unionAll(selects);
}

/** The same columns, for the users' own IDs. A published user's code is in the dictionary exactly once. */
export function selectUserIds(users: SetNode, buckets: Buckets): Sql {
  return sql`SELECT code, id AS received, id AS canonical FROM dictionary WHERE ${isMember(users, buckets)}`;
}
