// A merged user has all their parts' identifiers. This tells whose own each of them is.
import type { Catalog, CatalogIdentifierType } from "#kernel/catalog/catalog";
import type { Buckets } from "#platform/warehouse/buckets";
import { raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { ownerOf, selectOwn } from "../persons/own-values";
import { isOutside } from "../rules/membership";
import { SetBuilder } from "../rules/sets";
import { reachesSomeone } from "./placeholders";
import { canonicalForm, cleanIdentifier, selectWithPlaceholders } from "./select";

/** As `selectOwnIdentifiers`, with the placeholders. */
export function selectOwnWithPlaceholders(
  catalog: Catalog,
  type: CatalogIdentifierType,
  buckets: Buckets,
): Sql {
  const sets = new SetBuilder(catalog.workspace.everyone);
  const alone = selectWithPlaceholders(type, sets, sets.not(sets.grouped), buckets);
  if (sets.grouped === sets.nobody) return alone;
  const own = selectOwn(catalog, [ownerOf(type)], isOutside(sets, sets.erased, buckets));
  return unionAll([
    alone,
    sql`SELECT code, stored, received, ${canonicalForm(type, raw("received"), raw("international"))} AS canonical FROM (
      SELECT code, cell.3 AS stored, ${cleanIdentifier(type, raw("stored"))} AS received, cell.2 AS international
      FROM (${own}) ARRAY JOIN cells AS cell)`,
  ]);
}

/** As `selectIdentifiers` for everyone, but a merged user's identifiers are under the codes of the parts that have them. */
export function selectOwnIdentifiers(
  catalog: Catalog,
  type: CatalogIdentifierType,
  buckets: Buckets,
): Sql {
  return sql`SELECT * FROM (${selectOwnWithPlaceholders(catalog, type, buckets)})
    WHERE ${reachesSomeone(raw("received"), type.hash)}`;
}
