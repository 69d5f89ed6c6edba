// A large load gives users who share their values neighbouring codes. The bitmaps of those tags are then runs, which
// take no room, and a rule on them rules out most of a bucket before it reads anything else.
import type { TagField } from "#engine/layers/table";
import { raw, type Sql, sql } from "#platform/warehouse/sql";

/** Runs shorter than this save nothing, so no further tag is sorted by once the groups are this small. */
const SMALLEST_GROUP = 64;

/**
 * The number to sort one batch's rows by. It is made of the tags that have the fewest values, since those leave the
 * longest runs for the next. Undefined if there is no such tag.
 */
export function clusteringKey<Tag extends TagField>(
  tags: readonly Tag[],
  rowsPerBatch: number,
  ordinalOf: (tag: Tag) => Sql,
): Sql | undefined {
  const mostGroups = rowsPerBatch / SMALLEST_GROUP;
  const candidates = tags
    .filter(({ multiple, layout: { values } }) => !multiple && values > 1 && values <= mostGroups)
    .sort((left, right) => left.layout.values - right.layout.values);
  let key: Sql | undefined;
  let groups = 1;
  for (const tag of candidates) {
    if (groups > mostGroups) break;
    key = key ? sql`(${key}) * ${raw(tag.layout.values + 1)} + ${ordinalOf(tag)}` : ordinalOf(tag);
    groups *= tag.layout.values;
  }
  return key;
}
