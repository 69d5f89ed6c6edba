import type { CatalogIdentifierType } from "#kernel/catalog/catalog";
import type { Buckets } from "#platform/warehouse/buckets";
import { fieldColumn, layerRows } from "#platform/warehouse/schema";
import { isScrubbed, scrubbed } from "#platform/warehouse/spelling";
import { raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { overriddenIn, throughLayers } from "../rules/layers";
import { isMember, isMemberIn } from "../rules/membership";
import type { SetBuilder, SetNode } from "../rules/sets";
import { addressesIn, isBareAddress } from "./addresses";
import { asDialledToday } from "./phone-forms";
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

/** The canonical form of a clean identifier. A phone's is made from its `international` one, which an import stored. */
export function canonicalForm(type: CatalogIdentifierType, clean: Sql, international: Sql): Sql {
  const cased = {
    upper: sql`upper(${clean})`,
    lower: sql`lowerUTF8(${clean})`,
    keep: clean,
    phone: asDialledToday(international),
  }[type.form];
  return withHyphens(type, cased);
}

/** What a stored text or a list's entry stands for. It is an `arrayJoin` for e-mail, since a cell may hold several. */
export function cleanIdentifier(type: CatalogIdentifierType | undefined, text: Sql): Sql {
  return type?.key === "email" ? sql`arrayJoin(${addressesIn(text)})` : scrubbed(text);
}

/**
 * On each shard, for every identifier of the type that the users have: its `code`, the text as it is `stored`, that
 * text clean as `received`, and its `canonical` form, which is empty for a phone number that could not be read.
 * Identifiers are cleaned here and not on the way in, so that those of format 1 are too, and its digests still find them.
 *
 * `test`, an expression of the last two, drops most of the rows that do not pass it before any other work is done.
 */
export function selectIdentifiers(
  type: CatalogIdentifierType,
  sets: SetBuilder,
  users: SetNode,
  buckets: Buckets,
  test?: (received: Sql, canonical: Sql) => Sql,
): Sql {
  return sql`SELECT * FROM (${selectWithPlaceholders(type, sets, users, buckets, test)})
    WHERE ${reachesSomeone(raw("received"), type.hash)}`;
}

/** As `selectIdentifiers`, with those that reach nobody. */
export function selectWithPlaceholders(
  type: CatalogIdentifierType,
  sets: SetBuilder,
  users: SetNode,
  buckets: Buckets,
  test?: (received: Sql, canonical: Sql) => Sql,
): Sql {
  const [stored, received, international] = [raw("stored"), raw("received"), raw("international")];
  const isPhone = type.form === "phone";
  const isClean = type.key === "email" ? isBareAddress(stored) : isScrubbed(stored);
  const passes = test?.(stored, canonicalForm(type, stored, international));
  const selects = type.layers.map((layer) => {
    const shown = sets.except(users, overriddenIn(sets, type.layers, layer));
    const column = fieldColumn(layer.field);
    const lambda =
      passes && isPhone
        ? sql`(stored, international) -> ${passes} OR NOT ${isClean}, ${column}, ${column}_canonical`
        : passes && sql`stored -> ${passes} OR NOT ${isClean}, ${column}`;
    // Only a table takes a PREWHERE, and a small layer has none.
    const narrowed = lambda
      ? sql`${raw(layer.small ? "WHERE" : "PREWHERE")} arrayExists(${lambda}) ${raw(layer.small ? "AND" : "WHERE")}`
      : sql`WHERE`;
    return sql`
      SELECT code, stored, received, ${canonicalForm(type, received, international)} AS canonical FROM (
        SELECT code, stored, ${cleanIdentifier(type, stored)} AS received${isPhone ? sql`, international` : sql``}
        FROM (SELECT * FROM ${layerRows(layer)} ${narrowed} ${isMemberIn(sets, layer, shown, buckets)})
        ARRAY JOIN ${column} AS stored${isPhone ? sql`, ${column}_canonical AS international` : sql``}
      )`;
  });
  return unionAll(selects);
}

/** The same columns, for the users' own IDs. A published user's code is in the dictionary exactly once. */
export function selectUserIds(users: SetNode, buckets: Buckets): Sql {
  return sql`SELECT code, id AS stored, id AS received, id AS canonical FROM dictionary WHERE ${isMember(users, buckets)}`;
}
