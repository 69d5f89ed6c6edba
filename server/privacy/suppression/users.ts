// The list holds digests, not users, so that it also catches those who are imported later.
import { hash } from "node:crypto";
import type { Catalog, StoredSet } from "../../catalog/catalog";
import type { Transaction } from "../../db/types";
import { digestOf } from "../../identifiers/digests";
import { CANONICAL_OR_RECEIVED, selectIdentifiers, selectUserIds } from "../../identifiers/select";
import { digestsOfSpellings, recipientOf } from "../../identifiers/spellings";
import type { SetNode } from "../../rules/sets";
import { type Hash, hashSchema, USER_ID_TYPE } from "../../shared/identifiers";
import type { Run } from "../../snapshots/run";
import { storedSetOf } from "../../snapshots/take";
import { keepVersion, retireVersion } from "../../versions/draft";
import { array, raw, type Sql, sql } from "../../warehouse/sql";

const COMMITTED = { committedAt: { not: null } };

/** Digests are held in memory a slice at a time, so a list of any length fits. */
const DIGESTS_PER_PASS = 8_000_000;

/** The `type` and `digest` of all that is on the list, and whether it was `listed` as a digest. */
export async function selectListed(db: Transaction): Promise<Sql | undefined> {
  const changes = await db.suppressionChange.findMany({ where: COMMITTED });
  const idsOf = (action: string): Sql =>
    array(
      "UInt32",
      changes.flatMap((change) => (change.action === action ? change.id : [])),
    );
  if (changes.length === 0) return undefined;
  return sql`
    SELECT type, digest, maxIf(change, change IN ${idsOf("remove")}) AS removed,
      maxIf(change, given AND change IN ${idsOf("add")}) > removed AS listed
    FROM suppressed_ids GROUP BY type, digest HAVING maxIf(change, change IN ${idsOf("add")}) > removed`;
}

/** A digest of all that decides who is suppressed. Null while the list has never been used. */
export async function listBasis(
  db: Transaction,
  { workspace, identifierTypes }: Catalog,
): Promise<string | null> {
  const changes = await db.suppressionChange.groupBy({
    by: ["idType"],
    where: COMMITTED,
    _count: true,
    orderBy: { idType: "asc" },
  });
  if (changes.length === 0) return null;
  const layers = identifierTypes
    .filter(({ key }) => changes.some(({ idType }) => idType === key.split(":")[0]))
    .map((type) => type.layers.map(({ version }) => version));
  return hash("sha256", JSON.stringify([changes, workspace.everyoneBasis, layers]), "base64url");
}

/**
 * On each shard, statements that give the `code` and each `digest` of every ID of the type. One digest
 * finds a raw entry. An entry that was `given` as a digest may be of any spelling.
 */
function selectDigests(
  { catalog, sets, stores }: Run,
  idType: string,
  given: readonly Hash[],
): Sql[] {
  const { buckets } = stores.warehouse;
  const named = idType === USER_ID_TYPE ? undefined : catalog.requireIdentifierType(idType);
  const spelt = digestsOfSpellings(named, CANONICAL_OR_RECEIVED, given, [raw("received")]);
  const own = sql`concat(${digestOf("sha256", recipientOf(named, CANONICAL_OR_RECEIVED))}, '')`;
  const made = sql`arrayJoin(${given.includes("sha256") ? spelt : sql`arrayPushBack(${spelt}, ${own})`})`;
  if (!named)
    return [sql`SELECT code, ${made} AS digest FROM (${selectUserIds(sets.everyone, buckets)})`];
  return catalog.loadedForms(named).map(
    (type) => sql`SELECT code, ${type.hash ? sql`unhex(canonical)` : made} AS digest
      FROM (${selectIdentifiers(type, sets, sets.everyone, buckets)})`,
  );
}

async function matchUsers(run: Run, listed: Sql): Promise<StoredSet> {
  const bench = await run.bench("members");
  const hits = await bench.createEverywhere("hits", sql`code UInt32`);
  const types = await bench.rows<{ type: string; digests: number } & Record<Hash, number>>(sql`
    SELECT type, count() AS digests, countIf(listed AND length(digest) = 16) AS md5,
      countIf(listed AND length(digest) = 32) AS sha256
    FROM (${listed}) GROUP BY type`);
  for (const { type, digests, ...counts } of types) {
    const given = hashSchema.options.filter((name) => counts[name] > 0);
    const passes = Math.ceil(digests / DIGESTS_PER_PASS);
    for (const known of selectDigests(run, type, given)) {
      for (let pass = 0; pass < passes; pass++) {
        await run.stores.warehouse.runOnEveryShard(
          sql`INSERT INTO ${hits} SELECT code FROM (${known})
            WHERE digest IN (SELECT digest FROM (${listed}) WHERE type = ${type} AND cityHash64(digest) % ${passes} = ${pass})`,
          run.options,
        );
      }
    }
  }
  return run.storeCodes(bench.version, hits);
}

/** The users who have an ID that is on the list. They are searched for again only when something has changed. */
export async function findSuppressed(run: Run): Promise<SetNode> {
  const { db } = run.stores;
  const basis = await listBasis(db, run.catalog);
  const listed = basis === null ? undefined : await selectListed(db);
  if (!listed) return run.sets.nobody;
  const { suppressedBasis, suppressedVersion } = await db.workspace.findFirstOrThrow();
  if (suppressedBasis === basis && suppressedVersion !== null) {
    return run.sets.kept(
      storedSetOf(await db.version.findUniqueOrThrow({ where: { id: suppressedVersion } })),
    );
  }

  const users = await matchUsers(run, listed);
  await db.$transaction(async (transaction) => {
    const before = await transaction.workspace.update({
      where: { id: 1 },
      data: { suppressedBasis: basis },
    });
    await transaction.workspace.updateMany({ data: { suppressedVersion: users.version } });
    await keepVersion(transaction, users.version, users.users);
    if (before.suppressedVersion !== null)
      await retireVersion(transaction, before.suppressedVersion);
  });
  return run.sets.kept(users);
}
