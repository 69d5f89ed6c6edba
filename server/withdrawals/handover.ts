// A "no" that one source or file loaded stands against the others, which may not have heard of it.
// Nothing need be recorded while a tag has one loader, so that is done when another takes it over.
import type { Catalog, CatalogTag } from "../catalog/catalog";
import { planRules } from "../estimates/plan";
import { ASSIGNMENT_COLUMNS, copyHeld, slicesOf } from "../segments/held";
import { isMember, isMemberAtHome } from "../segments/membership";
import type { Publication } from "../segments/outcome";
import type { Workbench } from "../segments/workbench";
import type { RuleNode } from "../shared/rule";
import type { Tag } from "../shared/tags";
import { array, sql } from "../warehouse/sql";
import { stakesOn } from "./stakes";
import { ANY_FILE, loaderOf, selectLatest } from "./standing";
import { tagsAtStake } from "./uphold";

/** The consent tags that another source loaded last. Files, which have no ID, count as one loader here. */
export function findHandedOver(catalog: Catalog, publication: Publication): CatalogTag[] {
  return tagsAtStake(catalog, publication).flatMap(({ tag }) =>
    tag.source.id === publication.source.id ? [] : tag,
  );
}

/**
 * Records each refusal that is new or has changed as coming from `loader`, and ends the withdrawals
 * of users who consent by now. Each tag needs a workbench of its own.
 */
export async function recordRefusals(
  bench: Workbench,
  tag: CatalogTag,
  loader: Tag["source"],
): Promise<void> {
  const { catalog, stores } = bench;
  const { warehouse } = stores;
  const children = stakesOn(catalog, tag.key).map(
    ({ node, gives }): RuleNode => (gives ? { type: "not", child: node } : node),
  );
  const denies: RuleNode = { type: "or", children };
  const has: RuleNode = { type: "has", tag: tag.key };
  const { sets, toSet } = await planRules(stores, catalog, [denies, has], bench.options);

  const refusals = await bench.createTable("refusals", ASSIGNMENT_COLUMNS, "code");
  const refuses = isMember(toSet(denies), warehouse.buckets);
  await copyHeld(bench, refusals, [{ field: 1, layers: tag.layers }], refuses);

  const { revision } = catalog.workspace;
  const own = loader.id ?? ANY_FILE;
  // A changed refusal may be made of two loaders' values, so it frees only one that was free already.
  const stillFree = sql`arrayFirst(name -> has(${array("String", [own, loaderOf(loader)])}, name), loaders)`;
  for (const slice of await slicesOf(bench, refusals)) {
    await bench.run(sql`
      INSERT INTO withdrawals (batch, revision, code, tag, withdraws, loader, held)
      SELECT batch, ${revision}, code, ${tag.id}, true, if(withdraws, ${stillFree}, ${own}), holds
      FROM (
        SELECT code, sum(cityHash64(toString(number), key)) AS holds FROM ${refusals} WHERE ${slice} GROUP BY code
      ) AS refusing
      LEFT JOIN ${selectLatest(catalog, [tag.id], slice)} AS recorded USING code
      WHERE NOT withdraws OR held != holds`);
  }
  const consents = isMemberAtHome(warehouse, sets.except(toSet(has), toSet(denies)));
  await bench.run(sql`
    INSERT INTO withdrawals (batch, revision, code, tag, withdraws)
    SELECT batch, ${revision}, code, tag, false FROM ${selectLatest(catalog, [tag.id], consents)} WHERE withdraws`);
}
