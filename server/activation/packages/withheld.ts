// An identifier that was withheld for a user's sake stays so once that user is erased. Only those that
// a remaining user also has are kept, as digests under that user's code, and so are purged with that user.

import { selectOwnIdentifiers } from "#engine/identifiers/own";
import { CANONICAL_OR_RECEIVED, holdersOf, selectIdentifiers } from "#engine/identifiers/select";
import { digestsOfSpellings, recipientOf } from "#engine/identifiers/spellings";
import type { Run } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { isOutside } from "#engine/rules/membership";
import type { SetNode } from "#engine/rules/sets";
import type { CatalogIdentifierType } from "#kernel/catalog/catalog";
import { findSuppressed } from "#library/suppression/users";
import { among, raw, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { isRefusal } from "#shared/errors";
import { hashSchema } from "#shared/identifiers";
import { assignedTo } from "../snapshots/holdouts";

const LISTED = "list";
const withoutConsent = (preset: string): string => `consent:${preset}`;
const heldOutIn = (audienceId: string): string => `holdout:${audienceId}`;

/** Those of the users whose identifiers are withheld from some package, by reason. */
async function findBlocked(run: Run, users: SetNode): Promise<[string, SetNode][]> {
  const { sets, catalog } = run;
  const blocked: [string, SetNode][] = [[LISTED, await findSuppressed(run)]];
  for (const [preset, rule] of catalog.workspace.consent) {
    // A broken rule must not stop an erasure, and nobody is known to meet it.
    const consenting = await run.plan(rule).catch((error: unknown) => {
      if (isRefusal(error)) return sets.nobody;
      throw error;
    });
    blocked.push([withoutConsent(preset), sets.not(consenting)]);
  }
  for (const { id, holdoutOf } of catalog.audiences) {
    if (holdoutOf === id) blocked.push([heldOutIn(id), await assignedTo(run, id)]);
  }
  return blocked.map(([reason, set]) => [reason, sets.and([users, set])]);
}

/** On each shard: `code`, `digests` and each `key` by which two users are seen to share an identifier. */
function selectKeys(
  forms: readonly CatalogIdentifierType[],
  identifiersOf: (type: CatalogIdentifierType) => Sql,
): Sql {
  const hashes = forms.flatMap(({ hash }) => hash ?? []);
  const text = CANONICAL_OR_RECEIVED;
  const selects = forms.map((type) => {
    const given = sql`[unhex(canonical)]`;
    const keys = sql`arrayPushBack(${digestsOfSpellings(type, text, hashes)}, ${recipientOf(type, text)})`;
    return sql`
      SELECT code, key, ${type.hash ? given : digestsOfSpellings(type, text, hashSchema.options)} AS digests
      FROM (${identifiersOf(type)})
      ARRAY JOIN ${type.hash ? given : keys} AS key`;
  });
  return unionAll(selects);
}

/** Stores the digests that must stay withheld once `leaving` are erased. They take effect when the erasure of `batch` commits. */
export async function keepWithheld(run: Run, batch: number, leaving: SetNode): Promise<void> {
  const { sets, catalog, options } = run;
  const { db, warehouse } = run.stores;
  const { buckets } = warehouse;
  const blocked = await findBlocked(run, leaving);
  const { _max } = await db.suppressionChange.aggregate({ _max: { id: true } });
  for (const type of catalog.identifierTypes.filter(({ hash }) => hash === null)) {
    const forms = catalog.loadedForms(type);
    if (forms.length === 0) continue;
    const holders = sets.or(forms.map((form) => holdersOf(form, sets, false)));
    const counts = await run.count(...blocked.map(([, users]) => sets.and([users, holders])));
    const present = blocked.filter((_, index) => counts[index]);
    if (present.length === 0) continue;

    const bench = await openWorkbench(run, "scratch");
    const keys = await bench.createEverywhere("keys", sql`reason String, key String`);
    for (const [reason, users] of present) {
      const theirs = selectKeys(forms, (form) => selectIdentifiers(form, sets, users, buckets));
      await bench.run(
        sql`INSERT INTO ${keys} SELECT DISTINCT ${reason}, key FROM ${warehouse.gathered(theirs)}`,
      );
    }
    await bench.share(keys);
    // A merged user's part keeps its identifier through an undo, so the digests go under the part's code.
    const remaining = selectKeys(forms, (form) => selectOwnIdentifiers(catalog, form, buckets));
    await warehouse.runOnEveryShard(
      sql`INSERT INTO withheld_ids
        SELECT DISTINCT ${batch}, ${_max.id ?? 0}, reason, ${type.key}, arrayJoin(digests), code
        FROM (
          SELECT * FROM (${remaining})
          WHERE key IN (SELECT key FROM ${keys}) AND ${isOutside(sets, leaving, buckets)}
        ) AS shared JOIN ${keys} AS blocked USING key`,
      options,
    );
  }
}

/**
 * Each `digest` that a package still withholds for erased users, or nothing if there is none.
 * Taking an identifier off the suppression list lets go of it, except where a holdout needs it.
 */
export async function selectWithheld(
  { stores: { db, warehouse }, catalog, options }: Run,
  { idType, preset }: { idType: string; preset: string },
  holdoutIds: readonly string[],
): Promise<Sql | undefined> {
  if (catalog.workspace.erasures === 0) return undefined;
  const batches = (await db.erasure.findMany()).map(({ batch }) => batch);
  const removals = await db.suppressionChange.findMany({
    where: { action: "remove", idType, committedAt: { not: null } },
  });
  const removalIds = removals.map(({ id }) => id);
  const reasons = [
    LISTED,
    ...(catalog.workspace.consent.has(preset) ? [withoutConsent(preset)] : []),
    ...holdoutIds.map(heldOutIn),
  ];
  const select = sql`
    SELECT digest FROM (
      SELECT digest, reason, lastChange FROM ${warehouse.whole(raw("withheld_ids"))}
      WHERE type = ${idType} AND reason IN ${among("String", reasons)} AND batch IN ${among("UInt32", batches)}
    ) AS kept LEFT JOIN (
      SELECT digest, max(change) AS removed FROM suppressed_ids
      WHERE type = ${idType} AND change IN ${among("UInt32", removalIds)} GROUP BY digest
    ) AS released USING digest
    WHERE removed <= lastChange OR startsWith(reason, ${heldOutIn("")})`;
  return (await warehouse.home.hasRows(sql`(${select})`, options)) ? select : undefined;
}
