import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Catalog, CatalogAudience, CatalogTag } from "#kernel/catalog/catalog";
import { epochOf, trackingEpoch } from "#kernel/catalog/events";
import { rulesOf, usesOfRule } from "#kernel/catalog/uses";
import { today } from "#shared/values";

type Stamped = Pick<CatalogAudience, "version" | "rule" | "members">;

export function digest(state: unknown): string {
  return hash("sha256", JSON.stringify(state), "base64url").slice(0, 22);
}

/** Whether the two give every audience the same stamp, but for the day and for tracking's pace. It is quickly told. */
export function haveSameStamps(earlier: Catalog, later: Catalog): boolean {
  const stateOf = ({ workspace: { publishedAt, erasures }, tags }: Catalog): unknown[] => [
    publishedAt,
    erasures,
    tags.map(({ id, key, merges, definition }) => [id, key, merges, definition]),
  ];
  return (
    earlier === later ||
    (earlier.audiences === later.audiences && isDeepStrictEqual(stateOf(earlier), stateOf(later)))
  );
}

/**
 * A stamp changes when an audience is due for a new point in its size over time.
 * It never stands in for a count that someone asked for.
 */
export function stamper(catalog: Catalog, now = new Date()): (audience: Stamped) => string {
  const { publishedAt, erasures, events, timeZone } = catalog.workspace;
  const day = today(now, timeZone);
  const stamps = new Map<Stamped, string>();
  const tagStamps = new Map<CatalogTag, string>();

  function stampOfTag(tag: CatalogTag): string {
    let stamp = tagStamps.get(tag);
    if (stamp === undefined) {
      const inputs = rulesOf(tag).map((rule) => stampOf({ version: 0, rule }));
      stamp = digest([tag.id, tag.merges, tag.definition, inputs]);
      tagStamps.set(tag, stamp);
    }
    return stamp;
  }

  function stampOf(audience: Stamped): string {
    let stamp = stamps.get(audience);
    if (stamp === undefined) {
      const {
        audienceIds = [],
        tagKeys = [],
        hasRelativeDates = false,
        hasDeadlines = false,
      } = audience.members ? {} : usesOfRule(audience.rule);
      const state = [
        audience.version,
        audience.members?.allocation,
        publishedAt,
        erasures,
        trackingEpoch(events, now),
        hasDeadlines ? epochOf(now.getTime()) : hasRelativeDates && day,
        tagKeys.flatMap((key) => catalog.findTag(key) ?? []).map(stampOfTag),
        audienceIds.flatMap((id) => catalog.findAudience(id) ?? []).map(stampOf),
      ];
      stamp = digest(state);
      stamps.set(audience, stamp);
    }
    return stamp;
  }

  return stampOf;
}
