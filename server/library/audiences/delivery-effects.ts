// Which deliveries an audience feeds, and what saving it would do to their sizes.

import { measureAudiences } from "../../engine/counts/count";
import { Catalog, type CatalogAudience } from "../../kernel/catalog/catalog";
import { type Entry, isTag, withDependants } from "../../kernel/catalog/uses";
import type { Stores } from "../../kernel/stores";
import type { Delivery as DeliveryRow } from "../../platform/db/generated/client";
import type { Transaction } from "../../platform/db/types";
import type { DeliveryEffect } from "../../shared/audiences";
import { boundsOf, isOutOfBounds } from "../../shared/delivery-bounds";

export type DeliveryWithSize = DeliveryRow & { snapshot: { allocation: { users: bigint } } | null };

export function listAllDeliveries(db: Transaction): Promise<DeliveryWithSize[]> {
  return db.delivery.findMany({
    include: { snapshot: { include: { allocation: true } } },
    orderBy: { foldedName: "asc" },
  });
}

/** Those that send the audience, or one that is built on the entry at any remove. */
export function deliveriesFedBy(
  catalog: Catalog,
  used: Entry,
  deliveries: readonly DeliveryWithSize[],
): DeliveryWithSize[] {
  if (deliveries.length === 0) return [];
  const reached = [...withDependants(catalog, [used])];
  const ids = new Set(reached.flatMap((entry) => (isTag(entry) ? [] : entry.id)));
  return deliveries.filter(({ audienceId }) => ids.has(audienceId));
}

/** Counts each delivery that the audience feeds as if the audience already had this content. */
export async function foreseeEffects(
  stores: Stores,
  catalog: Catalog,
  audience: CatalogAudience,
  content: Pick<CatalogAudience, "rule" | "members">,
): Promise<DeliveryEffect[]> {
  const fed = deliveriesFedBy(catalog, audience, await listAllDeliveries(stores.db));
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
