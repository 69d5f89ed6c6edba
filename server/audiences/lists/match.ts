// Entries and identifiers both become keys: `r` and the canonical text, or `h` and a digest's bytes.
import type { CountryCode } from "libphonenumber-js";
import type { CatalogIdentifierType, StoredSet } from "../../catalog/catalog";
import { measureSet } from "../../estimates/evaluate";
import { PhoneParser } from "../../identifiers/phones";
import { selectIdentifiers, selectUserIds } from "../../identifiers/select";
import { SetBuilder } from "../../rules/sets";
import type { Workbench } from "../../segments/workbench";
import { UNMERGED } from "../../warehouse/schema";
import { join, type Sql, sql } from "../../warehouse/sql";

export interface Match {
  /** The users found, as the workbench's own set. */
  readonly users: StoredSet;
  /** A table of the `line` of each entry that matched, perhaps more than once. */
  readonly lines: Sql;
  readonly unreadablePhones: number;
}

/** Keys are held in memory a slice at a time, so a list of any length fits. */
const KEYS_PER_PASS = 8_000_000;

const IS_DIGEST = sql`(length(entry) IN (32, 64) AND match(entry, '^[0-9a-fA-F]+$'))`;

async function writeKeys(
  bench: Workbench,
  entries: Sql,
  type: CatalogIdentifierType | undefined,
  phones: PhoneParser,
): Promise<void> {
  const usable = sql`(SELECT * FROM ${entries} WHERE usable)`;
  const canonical =
    type?.form === "phone"
      ? sql`${await phones.parse(sql`if(${IS_DIGEST}, [], [entry])`, usable)}[1]`
      : { upper: sql`upper(entry)`, lower: sql`lowerUTF8(entry)`, keep: sql`entry` }[
          type?.form ?? "keep"
        ];
  await bench.run(sql`
    INSERT INTO ${bench.table("keys")}
    SELECT line, arrayJoin(arrayConcat(
      [concat('r', if(canonical = '', entry, canonical))],
      if(${IS_DIGEST}, [concat('h', unhex(entry))], [])))
    FROM (SELECT line, entry, ${canonical} AS canonical FROM ${usable})`);
}

/** Each shard searches its own users, so it needs all the keys. */
async function copyKeysToShards({ stores, options }: Workbench, keys: Sql): Promise<void> {
  const { home, shards } = stores.warehouse;
  for (const shard of shards.slice(1)) {
    await home.read(
      sql`SELECT * FROM ${keys} FORMAT RowBinary`,
      (bytes) => shard.write(sql`INSERT INTO ${keys} FORMAT RowBinary`, bytes, options),
      options,
    );
  }
}

/** Finds the users behind the entries. Without a type, entries are user IDs. */
export async function matchEntries(
  bench: Workbench,
  entries: Sql,
  type: CatalogIdentifierType | undefined,
  country: CountryCode | undefined,
): Promise<Match> {
  const { stores, catalog, version, options } = bench;
  const { warehouse } = stores;
  const [keys, hits] = [bench.table("keys"), bench.table("hits")];
  for (const table of [
    sql`${keys} (line UInt32, key String)`,
    sql`${hits} (code UInt32, key String)`,
  ]) {
    await warehouse.runOnEveryShard(
      sql`CREATE TABLE ${table} ENGINE = MergeTree ORDER BY tuple() SETTINGS ${UNMERGED}`,
      options,
    );
  }
  const phones = new PhoneParser(bench, country);
  await writeKeys(bench, entries, type, phones).finally(() => phones.close());
  await copyKeysToShards(bench, keys);

  // Hashing every identifier is the costly part, so it is done only for the digests in the list.
  const { total, md5, sha256 } = await bench.row<Record<"total" | "md5" | "sha256", number>>(sql`
    SELECT count() AS total, countIf(key LIKE 'h%' AND length(key) = 17) AS md5,
      countIf(key LIKE 'h%' AND length(key) = 33) AS sha256
    FROM ${keys}`);
  const forms = [
    sql`concat('r', if(canonical = '', received, canonical))`,
    ...(md5 > 0 ? [sql`if(canonical = '', '', concat('h', MD5(canonical)))`] : []),
    ...(sha256 > 0 ? [sql`if(canonical = '', '', concat('h', SHA256(canonical)))`] : []),
  ];
  const sets = new SetBuilder(catalog.workspace.everyone);
  const identifiers = type
    ? selectIdentifiers(type, sets, sets.everyone, warehouse.buckets)
    : selectUserIds(sets.everyone, warehouse.buckets);

  const lines = await bench.createTable("lines", sql`line UInt32`, "line");
  const passes = Math.ceil(total / KEYS_PER_PASS);
  for (let pass = 0; pass < passes; pass++) {
    const inSlice = sql`cityHash64(key) % ${passes} = ${pass}`;
    await warehouse.runOnEveryShard(
      sql`INSERT INTO ${hits}
        SELECT code, form FROM (${identifiers}) ARRAY JOIN [${join(forms)}] AS form
        WHERE form IN (SELECT key FROM ${keys} WHERE ${inSlice})`,
      options,
    );
    await bench.run(sql`
      INSERT INTO ${lines} SELECT line FROM ${keys}
      WHERE key IN (SELECT key FROM ${warehouse.whole(hits)} WHERE ${inSlice})`);
  }
  await warehouse.runOnEveryShard(
    sql`INSERT INTO bitmaps
      SELECT ${version}, 0, 0, 0, ${warehouse.buckets.ofCode} AS bucket, groupBitmapState(code)
      FROM ${hits} GROUP BY bucket`,
    options,
  );
  const users = await measureSet(warehouse, version, options);
  return { users, lines, unreadablePhones: phones.unreadable.count };
}
