// A feature is "has this value", or "has a value in this range". It outlasts the ordinals of any one import.

import { z } from "zod";
import type { CatalogTag } from "#kernel/catalog/catalog";
import { quantilesOf } from "#kernel/catalog/layout";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { array, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { tagKindSchema } from "#shared/tags";

const MOST_RANGES = 24;

export const weighedTagsSchema = z.array(
  z.object({
    id: z.int(),
    key: z.string(),
    kind: tagKindSchema,
    /** Where each range after the first begins. */
    edges: z.array(z.string()),
    /** A choice's key or a range's position, with its weight in log odds. */
    weights: z.array(z.tuple([z.string(), z.number()])),
  }),
);
export type WeighedTag = z.infer<typeof weighedTagsSchema>[number];

export interface FeatureTag {
  readonly tag: CatalogTag;
  readonly edges: readonly string[];
}

/** Ranges let a linear model follow a curve. The stored bins hold about equal numbers of users. */
export function toFeatureTag(tag: CatalogTag): FeatureTag {
  const [largest] = tag.layers.toSorted((left, right) => right.layout.users - left.layout.users);
  const all = tag.kind === "boolean" ? ["0", "1"] : quantilesOf(largest?.layout);
  const stride = Math.ceil(all.length / MOST_RANGES);
  return { tag, edges: all.filter((_, index) => index > 0 && index % stride === 0) };
}

function nameOfValue({ tag, edges }: FeatureTag): Sql {
  if (tag.kind !== "choice") {
    return sql`toString(arrayCount(edge -> edge <= number, ${array(NUMBER_TYPE, edges)}))`;
  }
  const merged = [...tag.mergesByKey];
  if (merged.length === 0) return sql`key`;
  const keys = merged.map(([key]) => key);
  const targets = merged.map(([, merge]) => merge.key);
  return sql`transform(key, ${array("String", keys)}, ${array("String", targets)}, key)`;
}

/** On the first shard: the `version`, `field` and `ordinal` of each stored value, with its `tag`, `name` and `label`. */
export function selectFeatureNames(tags: readonly FeatureTag[]): Sql {
  return unionAll(
    tags.flatMap((each) =>
      each.tag.layers.map(
        ({ allocation, field }) => sql`
          SELECT version, field, ordinal, ${each.tag.id} AS tag, ${nameOfValue(each)} AS name, label
          FROM tag_values WHERE version = ${allocation} AND field = ${field}`,
      ),
    ),
  );
}

/** A statement's plan grows with its tags, so they go a few at a time. */
export const TAGS_PER_STATEMENT = 40;
