import { PhoneParser, requireCountry } from "#engine/identifiers/phones";
import { canonicalForm } from "#engine/identifiers/select";
import { digestsOfSpellings } from "#engine/identifiers/spellings";
import type { Workbench } from "#engine/layers/workbench";
import { IS_DIGEST, withCanonicalForms } from "#ingest/imports/matching/holders";
import type { Catalog, CatalogIdentifierType } from "#kernel/catalog/catalog";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { hashSchema, USER_ID_TYPE } from "#shared/identifiers";
import { type Notice, notice } from "#shared/notices";

/** The identifier type, or nothing for user IDs. */
export function findType(catalog: Catalog, idType: string): CatalogIdentifierType | undefined {
  const type = idType === USER_ID_TYPE ? undefined : catalog.requireIdentifierType(idType);
  if (type?.hash) throw new CorralError("package.hashedType", { type: idType });
  return type;
}

export interface Digests {
  /** On every shard: each `type` and `digest`, and whether it is `listed` in an unknown spelling. */
  readonly digests: Sql;
  /** How many different IDs they are of. */
  readonly entries: number;
  readonly warnings: Notice[];
}

/** What the list knows some entries by: the digests of all their spellings. */
export async function digestEntries(
  bench: Workbench,
  entries: Sql,
  { idType, country: chosen }: { idType: string; country?: string | undefined },
): Promise<Digests> {
  const type = findType(bench.catalog, idType);
  const country = chosen ?? bench.catalog.workspace.defaultCountry;
  const phones = new PhoneParser(bench, country ? requireCountry(country) : undefined);
  const canonical = await withCanonicalForms(entries, type, phones).finally(() => phones.close());
  // Format 1 listed an entry with its stray marks, and that digest must be able to come off.
  const given = raw("given");
  const former = sql`if(given = entry, '', ${type && type.form !== "phone" ? canonicalForm(type, given, given) : given})`;
  const spelt = digestsOfSpellings(type, raw("canonical"), hashSchema.options, [former]);
  // A number that could not be read may be any spelling of a user's, just as a digest may.
  const isUnread =
    type?.form === "phone" ? sql`NOT (startsWith(canonical, '+') OR ${IS_DIGEST})` : sql`false`;
  const made = sql`arrayMap(digest -> (digest, toBool(${isUnread})), ${spelt})`;
  const table = await bench.createEverywhere(
    "digests",
    sql`type String, digest String, listed Bool`,
  );
  await bench.run(sql`
    INSERT INTO ${table} SELECT ${idType}, pair.1, pair.2 FROM ${canonical}
    ARRAY JOIN arrayConcat(${made}, if(${IS_DIGEST}, [(unhex(entry), true)], [])) AS pair`);
  await bench.share(table);

  const count = await bench.countRows(sql`(SELECT 1 FROM ${canonical} GROUP BY canonical)`);
  const unreadable = phones.unreadable.count;
  return {
    digests: sql`SELECT * FROM ${table}`,
    entries: count,
    warnings: unreadable > 0 ? [notice("list.unreadablePhones", { count: unreadable })] : [],
  };
}
