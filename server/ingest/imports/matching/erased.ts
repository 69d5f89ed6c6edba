// An erased user's identifiers are remembered as their ID is, by a keyed hash. Otherwise a load that is keyed by
// e-mail address would bring the person back as a new user.

import { keyedHasher } from "#engine/dictionary/hashes";
import { digestOf } from "#engine/identifiers/digests";
import { otherFormOf } from "#engine/identifiers/phone-forms";
import { CANONICAL_OR_RECEIVED, selectIdentifiers } from "#engine/identifiers/select";
import type { Run } from "#engine/layers/run";
import type { SetNode } from "#engine/rules/sets";
import { type CatalogIdentifierType, plainKeyOf } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { among, raw, type Sql, sql } from "#platform/warehouse/sql";
import { hashSchema } from "#shared/identifiers";

/** Where `erased_ids` has an erasure's identifiers, apart from its IDs. No allocation is this high. */
export function batchOfIdentifiers(erasureBatch: number): number {
  return 2 ** 31 + erasureBatch;
}

/** An array of the digests, as bytes, under which a raw identifier may come. */
export function digestsOfIdentifier(type: CatalogIdentifierType, canonical: Sql): Sql {
  const forms = type.form === "phone" ? sql`${canonical}, ${otherFormOf(canonical)}` : canonical;
  const [md5, sha256] = hashSchema.options.map(
    (hash) => sql`concat(${digestOf(hash, raw("spelling"))}, '')`,
  ) as [Sql, Sql];
  return sql`arrayFlatten(arrayMap(spelling -> [${md5}, ${sha256}], arrayFilter(spelling -> spelling != '', [${forms}])))`;
}

function markOf(hashOf: (text: Sql) => Sql, type: CatalogIdentifierType, digest: Sql): Sql {
  return hashOf(sql`concat(${plainKeyOf(type)}, char(0), ${digest})`);
}

/** They count once the erasure with that batch is committed. */
export async function rememberIdentifiers(run: Run, batch: number, users: SetNode): Promise<void> {
  const { db, warehouse } = run.stores;
  const hashOf = await keyedHasher(db);
  const own = batchOfIdentifiers(batch);
  for (const type of run.catalog.identifierTypes.filter(({ layers }) => layers.length > 0)) {
    const digests = type.hash
      ? sql`[unhex(canonical)]`
      : digestsOfIdentifier(type, CANONICAL_OR_RECEIVED);
    const found = sql`SELECT arrayJoin(${digests}) AS digest
      FROM (${selectIdentifiers(type, run.sets, users, warehouse.buckets)})`;
    await warehouse.home.run(
      sql`INSERT INTO erased_ids SELECT ${own}, ${markOf(hashOf, type, raw("digest"))} FROM ${warehouse.gathered(found)}`,
      run.options,
    );
  }
}

/** For the first shard: a test of whether a digest is of an erased user's identifier. Undefined while nobody has been erased. */
export async function testOfErasedIdentifier(
  db: Transaction,
  type: CatalogIdentifierType,
): Promise<((digest: Sql) => Sql) | undefined> {
  const erasures = await db.erasure.findMany({ select: { batch: true } });
  if (erasures.length === 0) return undefined;
  const hashOf = await keyedHasher(db);
  const batches = erasures.map(({ batch }) => batchOfIdentifiers(batch));
  const marks = sql`SELECT erased_ids.hash FROM erased_ids WHERE batch IN ${among("UInt32", batches)}`;
  return (digest) => sql`${markOf(hashOf, type, digest)} IN (${marks})`;
}
