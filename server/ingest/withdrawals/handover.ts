// A refusal of consent that one source or file loaded stands against the other loaders, which may not have heard of
// it. Nothing need be recorded while a tag has one loader, so it is recorded when another takes the tag over.

import { planRules } from "#engine/counts/plan";
import type { Publication } from "#engine/layers/outcome";
import { inCodes } from "#engine/rules/conditions/event-sql";
import { isMemberAtHome, membersAtHome } from "#engine/rules/membership";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { array, join, sql } from "#platform/warehouse/sql";
import type { RuleNode } from "#shared/rule";
import type { Tag } from "#shared/tags";
import { stakesOn, type TagStake } from "./stakes";
import { ANY_FILE, loaderOf, selectLatest } from "./standing";
import { tagsAtStake } from "./uphold";

const USERS_PER_STATEMENT = 4_000_000;

/** The consent tags that another source loaded last. Files, which have no ID, count as one loader here. */
export function findHandedOver(catalog: Catalog, publication: Publication): CatalogTag[] {
  return tagsAtStake(catalog, publication).flatMap(({ tag }) =>
    tag.source.id === publication.source.id ? [] : tag,
  );
}

function denialOf({ node, gives }: TagStake): RuleNode {
  return gives ? { type: "not", child: node } : node;
}

/** Names a condition by its content, without its node's ID, so that redrawing the rule does not change the name. */
function nameOf({ node, gives }: TagStake): string {
  return JSON.stringify([gives, { ...node, id: undefined }]);
}

/** A date of consent that has grown too old is no refusal, and anyone may renew it. */
function canLapse({ tag, node, gives }: TagStake): boolean {
  return node.type === "anniversary" || (gives && node.type === "range" && tag.kind === "date");
}

/**
 * Records each user's answer, where it is new or has changed, as coming from `loader`.
 * Consents are recorded too, so that a value which is cleared afterwards shows as a withdrawal.
 */
export async function recordLoadedAnswers(
  stores: Stores,
  { whole: catalog }: Catalog,
  tag: CatalogTag,
  loader: Tag["source"],
  signal: AbortSignal,
): Promise<void> {
  const { warehouse } = stores;
  const { revision, codeEnd } = catalog.workspace;
  const stakes = stakesOn(catalog, tag.key).map((stake) => ({ stake, denial: denialOf(stake) }));
  const has: RuleNode = { type: "has", tag: tag.key };
  const roots = [has, ...stakes.map(({ denial }) => denial)];
  const { toSet } = await planRules(stores, catalog, roots, { signal });
  const own = loader.id ?? ANY_FILE;
  // A changed refusal may combine two loaders' values. So this loader may lift it only if it could lift the earlier
  // one.
  const stillFree = sql`arrayFirst(name -> has(${array("String", [own, loaderOf(loader)])}, name), loaders)`;

  for (const codes of warehouse.buckets.chunks(codeEnd, USERS_PER_STATEMENT)) {
    const marks = stakes.map(({ stake, denial }) => {
      const counts = canLapse(stake) ? sql`(withdraws OR NOT hasValue)` : sql`1`;
      return sql`if(${counts} AND ${isMemberAtHome(warehouse, toSet(denial), codes)}, cityHash64(${nameOf(stake)}), 0)`;
    });
    // An answer from tracking does not say which conditions it denies. Those are added to that same answer, which
    // keeps its loaders.
    await warehouse.home.run(
      sql`INSERT INTO withdrawals (batch, revision, code, tag, withdraws, denied, loader)
        SELECT batch, if(isTracked, revision, ${revision}), code, ${tag.id}, refuses, denies,
          multiIf(isTracked OR NOT refuses, '', withdraws, ${stillFree}, ${own})
        FROM (
          SELECT *, arraySort(arrayDistinct(arrayFilter(mark -> mark != 0, [${join(marks)}]))) AS denies,
            notEmpty(denies) AS refuses, refuses AND withdraws AND empty(denied) AS isTracked
          FROM (
            SELECT * FROM (SELECT code, true AS hasValue FROM ${membersAtHome(warehouse, toSet(has), codes)}) AS holders
            FULL JOIN ${selectLatest(catalog, [tag.id], inCodes(codes))} AS recorded USING code))
        WHERE tag = 0 OR withdraws != refuses OR denied != denies`,
      { signal },
    );
  }
}
