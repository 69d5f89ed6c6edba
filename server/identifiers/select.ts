import type { CatalogIdentifierType } from "../catalog/catalog";
import { touchedBy } from "../rules/layers";
import type { SetBuilder, SetNode } from "../rules/sets";
import { isMember } from "../segments/membership";
import type { Buckets } from "../warehouse/buckets";
import { fieldColumn, segmentTable } from "../warehouse/schema";
import { array, raw, type Sql, sql, unionAll } from "../warehouse/sql";

/** What devices report when tracking is off. Millions share each, so they reach nobody. */
const PLACEHOLDERS = [
  "00000000-0000-0000-0000-000000000000",
  "00000000000000000000000000000000",
  "000000000000000",
  "9774d56d682e549c",
  "02:00:00:00:00:00",
  "unknown",
];

/**
 * On each shard: `code`, `received` and `canonical` for every identifier of the type that the users have.
 * `canonical` is empty for a phone number that could not be read.
 */
export function selectIdentifiers(
  type: CatalogIdentifierType,
  sets: SetBuilder,
  users: SetNode,
  buckets: Buckets,
): Sql {
  const selects = type.layers.map((layer, index) => {
    const later = sets.merge(type.layers.slice(index + 1).map((other) => touchedBy(sets, other)));
    const column = fieldColumn(layer.field);
    const expansion = {
      upper: sql`${column} AS received`,
      lower: sql`${column} AS received`,
      keep: sql`${column} AS received`,
      phone: sql`${column} AS received, ${column}_canonical AS international`,
    }[type.form];
    const canonical = {
      upper: "upper(received)",
      lower: "if(length(received) = lengthUTF8(received), lower(received), lowerUTF8(received))",
      keep: "received",
      phone: "international",
    }[type.form];
    return sql`
      SELECT code, received, ${raw(canonical)} AS canonical
      FROM (SELECT * FROM ${segmentTable(layer.version)} WHERE ${isMember(sets.except(users, later), buckets)})
      ARRAY JOIN ${expansion}
      WHERE lower(received) NOT IN ${array("String", PLACEHOLDERS)}`;
  });
  return unionAll(selects);
}

/** The same columns, for the users' own IDs. A published user's code is in the dictionary exactly once. */
export function selectUserIds(users: SetNode, buckets: Buckets): Sql {
  return sql`SELECT code, id AS received, id AS canonical FROM dictionary WHERE ${isMember(users, buckets)}`;
}
