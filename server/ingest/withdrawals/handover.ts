// A refusal of consent that one source or file loaded stands against the other loaders, which may not have heard of
// it. Nothing need be recorded while a tag has one loader, so it is recorded when another takes the tag over.

import { planRules } from "#engine/counts/plan";
import type { Publication } from "#engine/layers/outcome";
import type { HeldValue } from "#engine/layers/small/columns";
import { toValues } from "#engine/layers/small/own-values";
import { type Cell, ownerOf, selectOwn } from "#engine/persons/own-values";
import { inCodes } from "#engine/rules/conditions/event-sql";
import { GivenPiece } from "#engine/rules/given";
import { isMemberAtHome, membersAtHome } from "#engine/rules/membership";
import type { SetBuilder, SetNode } from "#engine/rules/sets";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import { array, join, sql } from "#platform/warehouse/sql";
import type { RuleNode } from "#shared/rule";
import type { Tag } from "#shared/tags";
import { canLapse, nameOfStake, stakesOn, type TagStake } from "./stakes";
import { ANY_FILE, loaderOf, selectLatest } from "./standing";
import { tagsAtStake } from "./uphold";
import { denies } from "./values";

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

/** What it returns takes the users whose values pass a test, and gives those whose own values do. */
async function readOwnAnswers(
  {
    stores,
    catalog,
    sets,
    signal,
  }: { stores: Stores; catalog: Catalog; sets: SetBuilder; signal: AbortSignal },
  tag: CatalogTag,
): Promise<(served: SetNode, passes: (values: HeldValue[]) => boolean) => SetNode> {
  if (sets.grouped === sets.nobody) return (served) => served;
  const { warehouse } = stores;
  const answers = await warehouse.rowsOfEveryShard<{ cells: Cell[]; codes: number[] }>(
    sql`SELECT cells, groupArray(code) AS codes FROM (${selectOwn(catalog, [ownerOf(tag)], sql`1`)})
      WHERE notEmpty(cells) GROUP BY cells`,
    { signal },
  );
  return (served, passes) => {
    const codes = answers.flatMap(({ cells, codes: own }) =>
      passes(toValues(cells)) === passes([]) ? [] : own,
    );
    const piece = new GivenPiece(
      `own ${served.key}`,
      new RoaringBitmap32(codes),
      warehouse.buckets,
    );
    const unlikeBlank = sets.given(piece);
    const parts = passes([]) ? sets.except(sets.grouped, unlikeBlank) : unlikeBlank;
    return sets.except(sets.or([sets.except(served, sets.grouped), parts]), sets.erased);
  };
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
  const { sets, toSet } = await planRules(stores, catalog, roots, { signal });
  const asOwn = await readOwnAnswers({ stores, catalog, sets, signal }, tag);
  const holders = asOwn(toSet(has), (values) => values.length > 0);
  const own = loader.id ?? ANY_FILE;
  // A changed refusal may combine two loaders' values. So this loader may lift it only if it could lift the earlier
  // one.
  const stillFree = sql`arrayFirst(name -> has(${array("String", [own, loaderOf(loader)])}, name), loaders)`;

  for (const codes of warehouse.buckets.chunks(codeEnd, USERS_PER_STATEMENT)) {
    const marks = stakes.map(({ stake, denial }) => {
      const counts = canLapse(stake) ? sql`(withdraws OR NOT hasValue)` : sql`1`;
      const denying = asOwn(toSet(denial), (values) => denies(stake, values));
      return sql`if(${counts} AND ${isMemberAtHome(warehouse, denying, codes)}, cityHash64(${nameOfStake(stake)}), 0)`;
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
            SELECT * FROM (SELECT code, true AS hasValue FROM ${membersAtHome(warehouse, holders, codes)}) AS holders
            FULL JOIN ${selectLatest(catalog, [tag.id], inCodes(codes))} AS recorded USING code))
        WHERE tag = 0 OR withdraws != refuses OR denied != denies`,
      { signal },
    );
  }
}
