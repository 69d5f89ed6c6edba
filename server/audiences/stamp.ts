import { hash } from "node:crypto";
import type { Catalog, CatalogAudience } from "../catalog/catalog";
import { today } from "../shared/values";
import { usesOf } from "./uses";

type Stamped = Pick<CatalogAudience, "version" | "rule" | "members">;

/**
 * A stamp changes when an audience is due for a new point in its size over time.
 * It never stands in for a count that someone asked for.
 */
export function stamper(catalog: Catalog, now = new Date()): (audience: Stamped) => string {
  const { publishedAt, everyone, timeZone } = catalog.workspace;
  const day = today(now, timeZone);
  const stamps = new Map<Stamped, string>();

  return function stampOf(audience): string {
    let stamp = stamps.get(audience);
    if (stamp === undefined) {
      const { audienceIds, tagKeys, hasRelativeDates } = usesOf(audience);
      const state = [
        audience.version,
        publishedAt,
        everyone.version,
        hasRelativeDates && day,
        tagKeys.map((key) => catalog.findTag(key)?.id),
        audienceIds.flatMap((id) => catalog.findAudience(id) ?? []).map(stampOf),
      ];
      stamp = hash("sha256", JSON.stringify(state), "base64url").slice(0, 22);
      stamps.set(audience, stamp);
    }
    return stamp;
  };
}
