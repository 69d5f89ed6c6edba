// The list holds digests, not users, so that it also catches those who are imported later.
import { hash } from "node:crypto";
import { type Catalog, plainKeyOf } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { among, type Sql, sql } from "#platform/warehouse/sql";

export const COMMITTED = { committedAt: { not: null } };

/** The committed changes, by their IDs. */
export interface List {
  readonly additions: readonly number[];
  readonly removals: readonly number[];
  readonly latest: number;
}

export async function readList(db: Transaction): Promise<List> {
  const changes = await db.suppressionChange.findMany({
    where: COMMITTED,
    select: { id: true, action: true },
    orderBy: { id: "asc" },
  });
  const idsOf = (wanted: string): number[] =>
    changes.flatMap(({ id, action }) => (action === wanted ? id : []));
  return { additions: idsOf("add"), removals: idsOf("remove"), latest: changes.at(-1)?.id ?? 0 };
}

/** The `type` and `digest` of all that is on the list, the change that `added` it, and whether it was `listed` as a digest. */
export function selectListed({ additions, removals }: List): Sql {
  const isAddition = sql`change IN ${among("UInt32", additions)}`;
  return sql`
    SELECT type, digest, maxIf(change, change IN ${among("UInt32", removals)}) AS removed,
      maxIf(change, ${isAddition}) AS added, maxIf(change, given AND ${isAddition}) > removed AS listed
    FROM suppressed_ids GROUP BY type, digest HAVING added > removed`;
}

/**
 * On each shard: the `code` of each user who had an ID while it was on the list, with its `type` and
 * `digest` and the `batch` that found it. Only taking that ID off lets the user go.
 */
export function selectSuppressed({ additions, removals }: List): Sql {
  return sql`
    SELECT code, type, digest, batch
    FROM (SELECT * FROM suppressed_users WHERE change IN ${among("UInt32", [...additions, ...removals])}) AS found
    LEFT JOIN (
      SELECT type, digest, max(change) AS removed FROM suppressed_ids
      WHERE change IN ${among("UInt32", removals)} GROUP BY type, digest
    ) AS lifted USING (type, digest)
    WHERE removed <= change`;
}

/** A digest of all that decides who is suppressed. Null while the list has never been used. */
export async function stampOfList(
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
    .filter((type) => changes.some(({ idType }) => idType === plainKeyOf(type)))
    .map((type) => type.layers.map(({ allocation }) => allocation));
  return hash("sha256", JSON.stringify([changes, workspace.everyoneStamp, layers]), "base64url");
}
