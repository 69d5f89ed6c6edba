// The places that an audience is built on.

import type { Catalog, CatalogAudience } from "#kernel/catalog/catalog";
import { entriesBehind, isTag, usesOfRule } from "#kernel/catalog/uses";
import { ruleOfAudience } from "#shared/audiences";

type Place = CatalogAudience & { readonly groupId: string };

/** At any remove, and the audience itself if it is one. */
function placesBehind(catalog: Catalog, audienceId: string): Place[] {
  return [...entriesBehind(catalog, [ruleOfAudience(audienceId)])].filter(
    (entry): entry is Place => !isTag(entry) && !!entry.groupId,
  );
}

export function groupsBehind(catalog: Catalog, audienceId: string): string[] {
  return placesBehind(catalog, audienceId).map(({ groupId }) => groupId);
}

/** Those that come first in their group. An address that one of their users shares with a member is theirs alone. */
export function placesAbove(catalog: Catalog, audienceId: string): CatalogAudience[] {
  const places = placesBehind(catalog, audienceId);
  return places.filter(({ id, groupId }) =>
    places.some((own) => own.groupId === groupId && usesOfRule(own.rule).audienceIds.includes(id)),
  );
}
