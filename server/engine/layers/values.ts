import { type LayerLayout, WIDE_BIN } from "#kernel/catalog/layout";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { among, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { TagKind } from "#shared/tags";
import type { Workbench } from "./workbench";

/** A layout before any user has been written. */
export type PlannedLayout = Omit<LayerLayout, "users">;

// A value gets a bitmap from this many users a bucket, since a row of `bitmaps` costs about as much to read as that
// many postings.
const USERS_PER_BITMAP = 64;
const ALWAYS_DENSE = 64;
const FEWEST_BINS = 16;
const MOST_BINS = 512;
const PREFIXES = 32;
const FEW_USERS = 200_000;

/**
 * A scratch table of the layer's values. `sources` holds whatever each one stands for in the input. `weight` must not
 * be less than the number of users who turn out to have it.
 */
export function createValuesTable(bench: Workbench, sourceType: string): Promise<Sql> {
  return bench.createTable(
    "values",
    sql`field UInt32, number ${raw(NUMBER_TYPE)}, key String, label String, weight UInt64,
      sources Array(${raw(sourceType)}), ordinal UInt32`,
    "(field, ordinal)",
  );
}

/** `select` yields `field`, `key`, `label`, `weight` and `sources`. The commonest value comes first. */
export function numberChoices(bench: Workbench, select: Sql): Promise<void> {
  return bench.run(sql`
    INSERT INTO ${bench.table("values")} (field, key, label, weight, sources, ordinal)
    SELECT field, key, label, weight, sources, row_number() OVER (PARTITION BY field ORDER BY weight DESC, xxh3(key))
    FROM (${select})`);
}

/** The same with `number` in the place of `key`. The smallest value comes first. */
export function numberOrderedValues(bench: Workbench, select: Sql): Promise<void> {
  return bench.run(sql`
    INSERT INTO ${bench.table("values")} (field, number, label, weight, sources, ordinal)
    SELECT field, number, label, weight, sources, row_number() OVER (PARTITION BY field ORDER BY number)
    FROM (${select})`);
}

/** For a tag with dimensions, with both `key` and `number`. The values of a combination stay together, in order. */
export function numberCombinations(bench: Workbench, select: Sql): Promise<void> {
  return bench.run(sql`
    INSERT INTO ${bench.table("values")} (field, number, key, label, weight, sources, ordinal)
    SELECT field, number, key, label, weight, sources, row_number() OVER (PARTITION BY field ORDER BY key, number)
    FROM (${select})`);
}

interface PlannedTag {
  readonly field: number;
  readonly kind: TagKind;
  readonly dimensions?: readonly string[] | undefined;
}

function isBinned({ kind, dimensions = [] }: PlannedTag): boolean {
  return kind !== "choice" || dimensions.length > 0;
}

interface PlannedBin {
  field: number;
  low: number;
  high: number;
  edge: string;
  /** How many of the prefixes' equal shares of the users come before the bin. */
  portion: number;
}

/** Bins of about equal weight. A value heavy enough to fill one stands alone, so it needs no postings. */
function readBins(
  bench: Workbench,
  fields: readonly number[],
  bins: number,
): Promise<PlannedBin[]> {
  return bench.rows(sql`
    SELECT field, min(ordinal) AS low, max(ordinal) AS high, toString(min(number)) AS edge,
      intDiv(min(before) * ${PREFIXES}, any(total)) AS portion
    FROM (
      SELECT field, ordinal, number, weight,
        sum(weight) OVER (PARTITION BY field ORDER BY ordinal ROWS UNBOUNDED PRECEDING) - weight AS before
      FROM ${bench.table("values")} WHERE field IN ${among("UInt32", fields)}
    ) AS weighed
    JOIN (SELECT field, sum(weight) AS total, count() AS values FROM ${bench.table("values")} GROUP BY field) AS totals
      USING field
    GROUP BY field, intDiv(before * ${bins}, total), if(values <= ${bins} OR weight * ${bins} >= total, ordinal, 0)
    ORDER BY field, low`);
}

/** Decides which bitmaps each tag gets, for a layer of about `users` users. */
export async function planLayouts(
  bench: Workbench,
  tags: readonly PlannedTag[],
  users: number,
): Promise<(tag: PlannedTag) => PlannedLayout> {
  // Even a small update may touch every bucket.
  const buckets = Math.ceil(
    Math.max(users, bench.catalog.workspace.codeEnd) / bench.stores.warehouse.buckets.size,
  );
  const sizes = await bench.rows<{ field: number; values: number; dense: number }>(sql`
    SELECT field, count() AS values, countIf(ordinal <= ${ALWAYS_DENSE} OR weight >= ${buckets * USERS_PER_BITMAP}) AS dense
    FROM ${bench.table("values")} GROUP BY field`);
  const ordered = tags.filter(isBinned).map(({ field }) => field);
  const binCount = Math.floor(
    Math.min(MOST_BINS, Math.max(FEWEST_BINS, users / buckets / USERS_PER_BITMAP)),
  );
  const allBins = ordered.length > 0 ? await readBins(bench, ordered, binCount) : [];

  return (tag) => {
    const { field, dimensions = [] } = tag;
    const { values = 0, dense = 0 } = sizes.find((size) => size.field === field) ?? {};
    const bins = allBins.filter((bin) => bin.field === field);
    // The first bin is its own prefix, and the last one's is "has a value".
    const prefixes = bins.filter(
      (bin, index) => index > 0 && bin.portion < (bins[index + 1]?.portion ?? 0),
    );
    return {
      values,
      dense: isBinned(tag) ? 0 : dense,
      lows: bins.map(({ low }) => low),
      edges: bins.map(({ edge }) => edge),
      // A range is the difference of two prefixes only while each user has one value.
      prefixes:
        bins.length > FEWEST_BINS / 2 && dimensions.length === 0
          ? prefixes.map(({ high }) => high)
          : [],
      ...(users <= FEW_USERS && { leastBin: WIDE_BIN }),
    };
  };
}
