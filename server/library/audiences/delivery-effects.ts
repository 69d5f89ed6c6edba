// What saving an audience would do to the sizes of the deliveries that it feeds.

import { measureAudiences } from "#engine/counts/count";
import { Catalog, type CatalogAudience } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { DeliveryEffect } from "#shared/audiences";
import { boundsOf, isOutOfBounds } from "#shared/delivery-bounds";
import { keyOfNode } from "#shared/tasks";
import { idOfEntry } from "../lineage/graph";
import { loadGraph } from "../lineage/load";

/** Counts each delivery that the audience feeds as if the audience already had this content. */
export async function foreseeEffects(
  stores: Stores,
  catalog: Catalog,
  audience: CatalogAudience,
  content: Pick<CatalogAudience, "rule" | "members">,
): Promise<DeliveryEffect[]> {
  const graph = await loadGraph(stores.db, catalog);
  const fed = await stores.db.delivery.findMany({
    where: {
      id: { in: graph.deliveriesFedBy(idOfEntry(audience)).map(({ id }) => keyOfNode(id)) },
    },
    include: { snapshot: { include: { allocation: true } } },
    orderBy: { foldedName: "asc" },
  });
  if (fed.length === 0) return [];
  const { workspace, tags, identifierTypes, secrets } = catalog;
  const audiences = catalog.audiences.map((each) =>
    each === audience ? { ...each, members: undefined, ...content } : each,
  );
  const changed = new Catalog(workspace, tags, identifierTypes, audiences, secrets);
  const sent = [...new Set(fed.map(({ audienceId }) => changed.requireAudience(audienceId)))];
  const counts = new Map<string, number | null>();
  for await (const batch of measureAudiences(stores, changed, sent)) {
    for (const { audience: measured, count } of batch) counts.set(measured.id, count);
  }
  return fed.map((row) => {
    const { id, name, limit, snapshot } = row;
    const count = counts.get(row.audienceId) ?? null;
    const before = snapshot && Number(snapshot.allocation.users);
    const after = count === null ? null : Math.min(count, limit ?? count);
    const willHold =
      !row.excludeDays &&
      before !== null &&
      after !== null &&
      isOutOfBounds(boundsOf(row), before, after);
    return { id, name, before, after, willHold };
  });
}
