import { among, join, raw, type Sql, sql } from "./sql";

/** ClickHouse acknowledges an insert before it is on disk unless told otherwise. */
export const DURABLE = raw(
  "fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1",
);

/** For tables that are written once, in order: merging their parts would only copy them. */
export const UNMERGED = raw(
  "max_bytes_to_merge_at_max_space_in_pool = 1, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000",
);

/** For a SELECT that may group or sort all users. By default the engine goes to disk too late to stay within its memory. */
export const SPILLING_EARLY = raw(
  `SETTINGS max_bytes_before_external_sort = ${2 ** 27}, max_bytes_ratio_before_external_sort = 0,
    max_bytes_before_external_group_by = ${2 ** 27}, max_bytes_ratio_before_external_group_by = 0`,
);

/** Holds any number of up to 38 digits on either side of the point, and a date as days since 1970. */
export const NUMBER_TYPE = "Decimal(76, 38)";
export const LARGEST_NUMBER = `${"9".repeat(38)}.${"9".repeat(38)}`;

/**
 * The tables whose rows belong to an allocation. Its number is their column `version`, and with `field` their
 * partition, unless it is pooled.
 */
export const ALLOCATED_TABLES = [
  "bitmaps",
  "postings",
  "tag_values",
  "value_totals",
  "small_layers",
] as const;

/**
 * Allocations from this number on are "pooled": they hold little, so all their rows share one partition of each
 * table. A write then makes one part however many fields it has, and those parts are merged.
 */
export const FIRST_POOLED = 2 ** 30;

export function isPooled(allocation: number): boolean {
  return allocation >= FIRST_POOLED;
}

/** What each user has in a field of a small layer: an ordinal or 0, a list of ordinals, or identifiers. */
export type SmallCell = "ordinal" | "ordinals" | "identifiers";

interface StoredField {
  readonly allocation: number;
  readonly field: number;
  readonly small?: SmallCell | undefined;
}

/** The table of an allocation whose layers are not small. Read it through `layerRows`. */
export function layerTable(allocation: number): Sql {
  return raw(`segment_${allocation}`);
}

/**
 * For a FROM clause on each shard: the rows of some layers of one allocation. There is one per user, with `code`
 * and a column `f<field>` per tag or identifier type.
 */
export function layerRows(...layers: readonly StoredField[]): Sql {
  const { allocation = 0, small } = layers[0] ?? {};
  if (!small) return layerTable(allocation);
  const cells = new Map(layers.map((layer) => [layer.field, layer.small]));
  const lists = [...cells].flatMap(([field, cell]) => {
    const of = (column: string): string => `anyIf(${column}, field = ${field})`;
    if (cell === "ordinals") return [[`f${field}`, of("ordinals")]];
    if (cell === "ordinal") return [[`f${field}`, of("arrayMap(own -> own[1], ordinals)")]];
    return [
      [`f${field}`, of("received")],
      [`f${field}_canonical`, of("canonical")],
    ];
  });
  const names = raw(["code", ...lists.map(([name]) => name)].join(", "));
  return sql`(SELECT ${names} FROM (
    SELECT any(codes) AS code, ${join(lists.map(([name, list]) => raw(`${list} AS ${name}`)))}
    FROM small_layers WHERE version = ${allocation} AND field IN ${among("UInt32", [...cells.keys()])}
  ) ARRAY JOIN ${names})`;
}

/** A large layer's tags again, with a row per block of codes and a tuple of arrays `f<field>` per tag. */
export function blocksTable(allocation: number): Sql {
  return raw(`blocks_${allocation}`);
}

/** On the first shard: the `identity` and `line` of each ID in a package, or in a consumer's changes. */
export function linesTable(allocation: number): Sql {
  return raw(`lines_${allocation}`);
}

/** The `code`, `arm` and `entered` of everyone that a delivery has assigned. */
export function assignmentsTable(allocation: number): Sql {
  return raw(`assignments_${allocation}`);
}

/** On the first shard: the `code` of each part of a merged user, and that of their `person`, the surviving part. */
export function partsTable(allocation: number): Sql {
  return raw(`parts_${allocation}`);
}

/** On the first shard: the links that the parts follow from. */
export function linksTable(allocation: number): Sql {
  return raw(`links_${allocation}`);
}

/** Matches the names of the tables that belong to one allocation, which is the first number in them. */
export const OWNED_TABLES = String.raw`(?:segment|blocks|lines|assignments|copy|metric|inbox|parts|links)_\d+|scratch_\d+_\w+`;

/** The engine fills a table that is created from a SELECT under such a name, and then renames it. */
export const UNFINISHED_PREFIX = "_tmp_replace_";

export function fieldColumn(field: number): Sql {
  return raw(`f${field}`);
}

/** A table that lives only while the allocation is being written. */
export function scratchTable(allocation: number, name: string): Sql {
  return raw(`scratch_${allocation}_${name}`);
}
