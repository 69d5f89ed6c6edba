import Big from "big.js";
import { whileWaiting } from "#engine/counts/options";
import type { CatalogTag } from "#kernel/catalog/catalog";
import { valueKey } from "#kernel/catalog/values";
import type { Stores } from "#kernel/stores";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { array, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { Histogram, HistogramQuery } from "#shared/tags";
import { isoDay } from "#shared/values";
import { refuseGuardedTags } from "../personal/tags";
import { selectTotalsFor } from "./combinations";

const MOST_BINS = 40;

export function showNumber(tag: Pick<CatalogTag, "kind">, number: Big): string {
  return tag.kind === "date" ? isoDay(number.toNumber()) : number.toFixed();
}

/** The smallest of 1, 2 or 5 times a power of ten that is at least `width`. */
export function roundWidth(width: Big): Big {
  const power = new Big(`1e${width.e}`);
  return (
    [1, 2, 5].map((factor) => power.times(factor)).find((step) => step.gte(width)) ??
    power.times(10)
  );
}

export function roundDownTo(number: Big, step: Big): Big {
  const rest = number.mod(step);
  return number.minus(rest).minus(rest.lt(0) ? step : 0);
}

/** The bins that an admin set, unless an import has changed the tag's kind since. */
export function ownEdges(tag: CatalogTag): Big[] {
  if (tag.kind !== "number" && tag.kind !== "date") return [];
  return tag.bins.flatMap((edge) => valueKey(tag, edge) ?? []).map((key) => new Big(key));
}

function evenEdges(min: Big, max: Big, areWhole: boolean): Big[] {
  const narrowest = new Big(areWhole || min.eq(max) ? 1 : "1e-36");
  const even = max.minus(min).times(1 / MOST_BINS);
  const width = roundWidth(even.gt(narrowest) ? even : narrowest);
  let edge = roundDownTo(min, width);
  const edges = [edge];
  while (edge.lte(max)) {
    edge = edge.plus(width);
    edges.push(edge);
  }
  return edges;
}

/** Adds a bin at either end for the values that lie outside. */
function enclosing(edges: readonly Big[], min: Big, max: Big): Big[] {
  const below = edges.every((edge) => edge.gt(min)) ? [min] : [];
  const above = edges.every((edge) => edge.lte(max)) ? [roundDownTo(max, new Big(1)).plus(1)] : [];
  return [...below, ...edges, ...above];
}

export async function readHistogram(
  stores: Stores,
  { key, dimensions }: HistogramQuery,
  signal?: AbortSignal,
): Promise<Histogram> {
  const catalog = await stores.catalog.read();
  const tag = catalog.requireTag(key);
  if (tag.kind !== "number" && tag.kind !== "date")
    throw new CorralError("tag.notOrdered", { tag: tag.key });
  await refuseGuardedTags(stores, catalog, [tag]);

  const counts = selectTotalsFor(stores.warehouse, catalog, tag, dimensions);
  return countInBins(stores, tag, counts, ownEdges(tag), signal);
}

/** `counts` gives each `number` and its `total`. Without edges of its `own`, the bins are of equal width. */
export async function countInBins(
  { warehouse: { home } }: Stores,
  tag: Pick<CatalogTag, "kind">,
  counts: Sql,
  own: readonly Big[],
  signal?: AbortSignal,
): Promise<Histogram> {
  const extent = await home.row<{ min: string; max: string; whole: number; values: number }>(
    sql`SELECT min(number) AS min, max(number) AS max, min(number = trunc(number)) AS whole, count() AS values FROM (${counts})`,
    whileWaiting(signal),
  );
  if (extent.values === 0) return { min: null, max: null, bins: [] };
  const min = new Big(extent.min);
  const max = new Big(extent.max);
  const bounds = own.length > 0 ? enclosing(own, min, max) : evenEdges(min, max, !!extent.whole);
  const starts = bounds.slice(0, -1);
  const edges = array(
    NUMBER_TYPE,
    starts.slice(1).map((start) => start.toFixed()),
  );
  const filled = await home.rows<{ bin: number; count: number }>(
    sql`SELECT arrayCount(edge -> edge <= number, ${edges}) AS bin, sum(total) AS count FROM (${counts}) GROUP BY bin`,
    whileWaiting(signal),
  );
  return {
    min: showNumber(tag, min),
    max: showNumber(tag, max),
    bins: starts.map((start, index) => ({
      from: showNumber(tag, start),
      to: showNumber(tag, bounds[index + 1] ?? start),
      count: filled.find(({ bin }) => bin === index)?.count ?? 0,
    })),
  };
}
