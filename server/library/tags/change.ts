import type { Actor } from "#kernel/actor/actor";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import { nameDependants } from "#kernel/catalog/dependants";
import { loadCatalogFor } from "#kernel/catalog/load";
import { refuseIfLockDependsOn } from "#kernel/catalog/locks";
import { type Entry, reach, rulesOf } from "#kernel/catalog/uses";
import type { Stores } from "#kernel/stores";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { nodesOf, type RuleNode, tagsOf } from "#shared/rule";
import { graphOfCatalog } from "../lineage/load";

/** Checks and writes in one transaction, so that nobody starts to use a tag between the two. */
export async function changeTags<Result>(
  stores: Stores,
  actor: Actor,
  change: (transaction: Transaction, catalog: Catalog) => Promise<Result>,
): Promise<Result> {
  const earlier = await stores.catalog.read();
  return changeCatalog(stores, async (transaction) =>
    change(transaction, await loadCatalogFor(actor, transaction, earlier)),
  );
}

/** The dependants that have a node on the tag which passes the test. */
export function dependantsNaming(
  { whole }: Catalog,
  tag: CatalogTag,
  test: (node: RuleNode) => boolean,
): Entry[] {
  return graphOfCatalog(whole)
    .dependantsOf(tag)
    .filter((entry) =>
      rulesOf(entry)
        .flatMap(({ root }) => nodesOf(root))
        .some((node) => tagsOf(node).some((key) => whole.findTag(key) === tag) && test(node)),
    );
}

/** A saved audience changes only after someone has been told that it will, and a locked one not at all. */
export function requireConfirmation(
  catalog: Catalog,
  affected: readonly Entry[],
  confirm: boolean | undefined,
): void {
  refuseIfLockDependsOn(catalog, affected);
  if (affected.length === 0 || confirm) return;
  const graph = graphOfCatalog(catalog.whole);
  const all = [...reach(affected, (entry) => graph.dependantsOf(entry))];
  throw new CorralError("tag.needsConfirmation", nameDependants(catalog, all));
}
