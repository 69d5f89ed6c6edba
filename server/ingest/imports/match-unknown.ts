// What becomes of the identifiers that nobody has. These steps read `entries` and `forms`, and add to `judged`.

import { keyedHasher, testOfErasure } from "#engine/dictionary/hashes";
import { digestOf, isDigest, toHex } from "#engine/identifiers/digests";
import { otherFormOf } from "#engine/identifiers/phone-forms";
import { reachesSomeone } from "#engine/identifiers/placeholders";
import type { Workbench } from "#engine/layers/workbench";
import type { CatalogIdentifierType } from "#kernel/catalog/catalog";
import { raw, type Sql, sql } from "#platform/warehouse/sql";
import type { Hash } from "#shared/identifiers";
import { findPublished } from "./codes";
import { digestsOfIdentifier, testOfErasedIdentifier } from "./matching/erased";
import { IS_DIGEST } from "./matching/holders";

export interface NewUsers {
  /** Each new user's `id` and `hash`, with each identifier of theirs: its `type`, as `received` and `canonical`. */
  readonly identifiers: Sql;
  /** The types among those. */
  readonly types: readonly CatalogIdentifierType[];
}

const ID_PREFIX = "m_";
const ADDRESS = String.raw`^[^@\s]+@[^@\s]+\.[^@\s]+$`;

const [entry, canonical] = [raw("entry"), raw("canonical")];

/** Sets aside the placeholders, and what an erased user had. `isOpen` is a test of `line`. */
export async function judgeUnknown(
  bench: Workbench,
  type: CatalogIdentifierType,
  isOpen: Sql,
): Promise<void> {
  const [forms, judged] = [bench.table("forms"), bench.table("judged")];
  const isReal = sql`${reachesSomeone(entry, "md5")} AND ${reachesSomeone(entry, "sha256")}`;
  await bench.run(sql`
    INSERT INTO ${judged} SELECT DISTINCT line, 'placeholder', '' FROM ${forms} WHERE ${isOpen} AND NOT (${isReal})`);
  const isErased = await testOfErasedIdentifier(bench.stores.db, type);
  if (!isErased) return;
  await bench.run(sql`
    INSERT INTO ${judged} SELECT DISTINCT line, 'erased', '' FROM ${forms}
    ARRAY JOIN arrayConcat(${digestsOfIdentifier(type, canonical)}, if(${IS_DIGEST}, [unhex(entry)], [])) AS digest
    WHERE ${isOpen} AND ${isErased(raw("digest"))}`);
}

/**
 * The hash that an entry came in, '' if it is raw, and NULL if it is not an identifier of the type. Many device IDs
 * look like digests, so only addresses and numbers are known for hashed by their shape.
 */
function hashOfEntry(type: CatalogIdentifierType, declared: Hash | null): Sql {
  if (declared) return sql`if(${isDigest(declared, entry)}, ${declared}, NULL)`;
  if (type.key !== "email" && type.form !== "phone") return sql`toNullable('')`;
  const isRaw =
    type.form === "phone" ? sql`match(canonical, '^[+][0-9]+$')` : sql`match(entry, ${ADDRESS})`;
  return sql`multiIf(${isDigest("md5", entry)}, 'md5', ${isDigest("sha256", entry)}, 'sha256', ${isRaw}, '', NULL)`;
}

/** A table of the lines that can make a user. Those with the same `identity` are one identifier, raw or hashed. */
async function findIdentities(
  bench: Workbench,
  type: CatalogIdentifierType,
  declared: Hash | null,
  open: readonly Sql[],
): Promise<Sql> {
  const columns = sql`line UInt32, entry String, canonical String, form String, identity String`;
  const single = await bench.createTable("single", columns, "line");
  const other = otherFormOf(canonical);
  const spelling =
    type.form === "phone"
      ? sql`if(${other} = '', canonical, least(canonical, ${other}))`
      : canonical;
  for (const isOpen of open) {
    // A cell with several addresses does not say whether they are one person's.
    await bench.run(sql`
      INSERT INTO ${single}
      SELECT line, entry, canonical, assumeNotNull(given), if(given = '', concat(${digestOf("sha256", spelling)}, ''), unhex(entry))
      FROM (
        SELECT line, entry, canonical, ${hashOfEntry(type, declared)} AS given FROM (
          SELECT line, any(own.entry) AS entry, any(own.canonical) AS canonical FROM ${bench.table("forms")} AS own
          WHERE ${isOpen} AND line NOT IN (SELECT line FROM ${bench.table("entries")} WHERE NOT isSound)
          GROUP BY line HAVING min(own.canonical) = max(own.canonical))
      ) WHERE isNotNull(given)`);
  }
  const identities = await bench.createTable("identities", columns, "line");
  const hashed = sql`${single} WHERE form != ''`;
  await bench.run(sql`INSERT INTO ${identities} SELECT * FROM ${single} WHERE form = ''`);
  if (!(await bench.hasRows(hashed))) return identities;
  await bench.run(sql`
    INSERT INTO ${identities} SELECT line, entry, canonical, form, if(unhashed = '', identity, unhashed)
    FROM (SELECT * FROM ${hashed}) AS digests
    LEFT ANY JOIN (
      SELECT arrayJoin(${digestsOfIdentifier(type, canonical)}) AS digest, identity AS unhashed FROM ${single} WHERE form = ''
    ) AS plain ON digests.identity = plain.digest`);
  return identities;
}

/**
 * Gives IDs to the lines that can make a user. An ID is a keyed hash of the identifier, so it tells nothing, and two
 * loads that run at once make one user.
 */
export async function planNewUsers(
  bench: Workbench,
  type: CatalogIdentifierType,
  declared: Hash | null,
  open: readonly Sql[],
): Promise<NewUsers | undefined> {
  const { catalog, stores } = bench;
  const judged = bench.table("judged");
  const hashOf = await keyedHasher(stores.db);
  const isErased = (await testOfErasure(stores.db))?.(raw("id")) ?? sql`false`;
  const identifiers = await bench.createTable(
    "new_identifiers",
    sql`id String, hash UInt64, type String, received String, canonical String`,
    "hash",
  );
  const key = sql`if(form = '', ${type.key}, concat(${type.key}, ':', form))`;

  let waiting = await findIdentities(bench, type, declared, open);
  // The user who was made for an identifier may have given it up since. Then their ID is taken, and the next is tried.
  for (let attempt = 0; await bench.hasRows(waiting); attempt++) {
    const id = hashOf(sql`concat('new ', ${type.key}, ' ', toString(${attempt}), ' ', identity)`);
    const named = sql`(SELECT *, concat(${ID_PREFIX}, ${toHex(id)}) AS id, xxh3(id) AS hash FROM ${waiting})`;
    const taken = sql`id IN (SELECT id FROM ${await findPublished(bench, `taken${attempt}`, named)})`;
    await bench.run(sql`
      INSERT INTO ${judged} SELECT line, if(${isErased}, 'erased', 'created'), if(${isErased}, '', id) FROM ${named} WHERE NOT ${taken}`);
    await bench.run(sql`
      INSERT INTO ${identifiers} SELECT id, hash, ${key}, entry, canonical FROM ${named} WHERE NOT ${taken} AND NOT ${isErased}`);
    waiting = await bench.createTable(
      `waiting${attempt}`,
      sql`line UInt32, entry String, canonical String, form String, identity String`,
      "line",
    );
    await bench.run(
      sql`INSERT INTO ${waiting} SELECT line, entry, canonical, form, identity FROM ${named} WHERE ${taken}`,
    );
  }
  const found = await bench.rows<{ type: string }>(
    sql`SELECT DISTINCT type FROM ${identifiers} ORDER BY type`,
  );
  const types = found.map((row) => catalog.requireIdentifierType(row.type));
  return types.length > 0 ? { identifiers, types } : undefined;
}
