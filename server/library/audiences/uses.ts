import type { CatalogAudience } from "#kernel/catalog/catalog";
import { type Uses, usesOfRule } from "#kernel/catalog/uses";

const NOTHING: Uses = {
  audienceIds: [],
  tagKeys: [],
  eventKeys: [],
  lookups: [],
  hasRelativeDates: false,
};

export function usesOf({ rule, members }: Pick<CatalogAudience, "rule" | "members">): Uses {
  return members ? NOTHING : usesOfRule(rule);
}
