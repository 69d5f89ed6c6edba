import type { CountryCode } from "libphonenumber-js";
import { PhoneParser } from "#engine/identifiers/phones";
import type { Workbench } from "#engine/layers/workbench";
import { measureSet } from "#engine/rules/stored-sets";
import type { CatalogIdentifierType, StoredSet } from "#kernel/catalog/catalog";
import { type Sql, sql } from "#platform/warehouse/sql";
import { findHolders, withCanonicalForms } from "../matching/holders";

export interface Match {
  /** The users found, as the workbench's own set. */
  readonly users: StoredSet;
  /** A table of the `line` of each entry that matched, perhaps more than once. */
  readonly lines: Sql;
  readonly unreadablePhones: number;
}

/** Finds the users behind the entries. Without a type, entries are user IDs. */
export async function matchEntries(
  bench: Workbench,
  entries: Sql,
  type: CatalogIdentifierType | undefined,
  country: CountryCode | undefined,
): Promise<Match> {
  const { stores, allocation, options } = bench;
  const { warehouse } = stores;
  const phones = new PhoneParser(bench, country);
  const canonical = await withCanonicalForms(entries, type, phones).finally(() => phones.close());
  const { keys, hits, slices } = await findHolders(bench, canonical, type);

  const lines = await bench.createTable("lines", sql`line UInt32`, "line");
  for (const slice of slices) {
    await bench.run(sql`
      INSERT INTO ${lines} SELECT line FROM ${keys}
      WHERE key IN (SELECT key FROM ${warehouse.whole(hits)} WHERE ${slice})`);
  }
  await warehouse.runOnEveryShard(
    sql`INSERT INTO bitmaps
      SELECT ${allocation}, 0, 0, 0, ${warehouse.buckets.ofCode} AS bucket, groupBitmapState(code)
      FROM ${hits} GROUP BY bucket`,
    options,
  );
  const users = await measureSet(warehouse, allocation, options);
  return { users, lines, unreadablePhones: phones.unreadable.count };
}
