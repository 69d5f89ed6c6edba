// Finds who has an identifier, for lists and for matched loads.
// Entries and identifiers both become keys: `r` and the canonical text, or `h` and a digest's bytes.

import { hasAliases } from "#engine/dictionary/aliases";
import { digestOf } from "#engine/identifiers/digests";
import { selectOwnIdentifiers } from "#engine/identifiers/own";
import { otherFormOf } from "#engine/identifiers/phone-forms";
import type { PhoneParser } from "#engine/identifiers/phones";
import { canonicalForm, cleanIdentifier, selectUserIds } from "#engine/identifiers/select";
import type { Workbench } from "#engine/layers/workbench";
import type { CatalogIdentifierType } from "#kernel/catalog/catalog";
import { scrubbed } from "#platform/warehouse/spelling";
import { join, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import type { Hash } from "#shared/identifiers";

export interface Holders {
  /** On every shard: the `line` and `key` of each form of each entry. */
  readonly keys: Sql;
  /** On each shard: the `code` of each of its users who has a `key`, perhaps more than once. */
  readonly hits: Sql;
  /** Tests of `key` that divide the keys into as many as fit in memory. */
  readonly slices: readonly Sql[];
}

const KEYS_PER_PASS = 8_000_000;

export const IS_DIGEST = sql`(length(entry) IN (32, 64) AND match(entry, '^[0-9a-fA-F]+$'))`;

/** A FROM clause with the `line` of each usable entry, its text as it was `given`, clean as `entry`, and `canonical`. */
export async function withCanonicalForms(
  entries: Sql,
  type: CatalogIdentifierType | undefined,
  phones: PhoneParser,
): Promise<Sql> {
  const usable = sql`(SELECT line, given, ${cleanIdentifier(type, sql`given`)} AS entry
    FROM (SELECT line, entry AS given FROM ${entries} WHERE usable))`;
  const entry = sql`entry`;
  const parsed =
    type?.form === "phone"
      ? sql`${await phones.parse(sql`if(${IS_DIGEST}, [], [entry])`, usable)}[1]`
      : entry;
  const form = type ? canonicalForm(type, entry, sql`parsed`) : entry;
  return sql`(SELECT line, given, entry, coalesce(nullIf(${form}, ''), entry) AS canonical
    FROM (SELECT *, ${parsed} AS parsed FROM ${usable}))`;
}

/** `hashes` are those that some of the type's identifiers came in. */
function writeKeys(bench: Workbench, entries: Sql, hashes: readonly Hash[]): Promise<void> {
  const forms = [
    sql`concat('r', canonical)`,
    ...hashes.map((hash) => sql`concat('h', ${digestOf(hash, sql`canonical`)})`),
  ];
  return bench.run(sql`
    INSERT INTO ${bench.table("keys")}
    SELECT line, arrayJoin(arrayConcat([${join(forms)}], if(${IS_DIGEST}, [concat('h', unhex(entry))], [])))
    FROM ${entries}`);
}

/**
 * Which codes have these identifiers. `entries` is as `withCanonicalForms` gives it. Without a type, they are user IDs.
 * Of a merged user, it is the parts that have them of their own.
 */
export async function findHolders(
  bench: Workbench,
  entries: Sql,
  type: CatalogIdentifierType | undefined,
): Promise<Holders> {
  const { stores, catalog, sets, options } = bench;
  const { warehouse } = stores;
  const keys = await bench.createEverywhere("keys", sql`line UInt32, key String`);
  const hits = await bench.createEverywhere("hits", sql`code UInt32, key String`);
  const loaded = type ? catalog.loadedForms(type) : [];
  if (type && loaded.length === 0) return { keys, hits, slices: [] };
  await writeKeys(
    bench,
    entries,
    loaded.flatMap(({ hash }) => hash ?? []),
  );
  // Each shard searches its own users, so it needs all the keys.
  await bench.share(keys);

  // Hashing every identifier is the costly part, so it is done only for the digests in the list.
  const { total, md5, sha256 } = await bench.row<Record<"total" | "md5" | "sha256", number>>(sql`
    SELECT count() AS total, countIf(key LIKE 'h%' AND length(key) = 17) AS md5,
      countIf(key LIKE 'h%' AND length(key) = 33) AS sha256
    FROM ${keys}`);
  const keysOf = (text: Sql): Sql[] =>
    [
      sql`concat('r', ${text})`,
      ...(md5 > 0 ? [sql`concat('h', MD5(${text}))`] : []),
      ...(sha256 > 0 ? [sql`concat('h', SHA256(${text}))`] : []),
    ].map((key) => sql`if(${text} = '', '', ${key})`);
  const forms = keysOf(sql`canonical`);
  if (type?.form === "phone")
    forms.push(
      sql`if(canonical = '', concat('r', received), '')`,
      ...keysOf(otherFormOf(sql`canonical`)),
    );
  // Format 1 may have stored a user's ID with a guard.
  if (!type && (await hasAliases(warehouse))) forms.push(...keysOf(scrubbed(sql`stored`)));
  const keyed = (identifiers: Sql, hash: Hash | null): Sql => sql`
    SELECT code, form FROM (${identifiers})
    ARRAY JOIN [${hash ? sql`concat('h', unhex(canonical))` : join(forms)}] AS form`;
  const known = unionAll(
    type
      ? loaded.map((each) =>
          keyed(selectOwnIdentifiers(catalog, each, warehouse.buckets), each.hash),
        )
      : [keyed(selectUserIds(sets.named, warehouse.buckets), null)],
  );

  const passes = Math.ceil(total / KEYS_PER_PASS);
  const slices = Array.from(
    { length: passes },
    (_, pass) => sql`cityHash64(key) % ${passes} = ${pass}`,
  );
  for (const slice of slices) {
    await warehouse.runOnEveryShard(
      sql`INSERT INTO ${hits}
        SELECT code, form FROM (${known})
        WHERE form IN (SELECT key FROM ${keys} WHERE ${slice})`,
      options,
    );
  }
  return { keys, hits, slices };
}
