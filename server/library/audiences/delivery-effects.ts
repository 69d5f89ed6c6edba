// What saving an audience would do to the sizes of the deliveries that it feeds.

import { difference } from "es-toolkit";
import { measureAudiences } from "#engine/counts/count";
import { Catalog, type CatalogAudience } from "#kernel/catalog/catalog";
import { entriesBehind } from "#kernel/catalog/uses";
import type { Stores } from "#kernel/stores";
import { type DeliveryEffect, ruleOfAudience } from "#shared/audiences";
import { boundsOf, isOutOfBounds } from "#shared/delivery-bounds";

/** Counts each delivery that the audiences feed as if they were already saved. Some may be new. */
export async function foreseeEffects(
  stores: Stores,
  catalog: Catalog,
  drafts: readonly CatalogAudience[],
): Promise<DeliveryEffect[]> {
  const replaced = drafts.flatMap(({ id }) => catalog.findAudience(id) ?? []);
  // Walking down from the few audiences that are sent is far quicker than building the graph of them all.
  const delivered = await stores.db.delivery.groupBy({ by: ["audienceId"] });
  const builtOn = delivered
    .map(({ audienceId }) => audienceId)
    .filter((id) => {
      const behind = entriesBehind(catalog, [ruleOfAudience(id)]);
      return replaced.some((audience) => behind.has(audience));
    });
  if (builtOn.length === 0) return [];
  const fed = await stores.db.delivery.findMany({
    where: { audienceId: { in: builtOn } },
    include: { snapshot: { include: { allocation: true } } },
    orderBy: { foldedName: "asc" },
  });
  const { workspace, tags, identifierTypes, secrets } = catalog;
  const audiences = [...difference(catalog.audiences, replaced), ...drafts];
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
    return { id, name, before, after, willHold, needsApproval: row.approved !== null };
  });
}
