// Numbers and dates have too many values to compare one by one, so a report groups them.
import Big from "big.js";
import type { CatalogTag } from "../catalog/catalog";
import type { TgiRow } from "../shared/reports";
import { ownEdges, roundDownTo, roundWidth, showNumber } from "../tags/histogram";

const RANGES = 8;
const FEW_VALUES = 12;

/**
 * Where one range ends and the next begins, or nothing if the values are few enough to stand alone.
 * Unless the tag has bins, ranges hold roughly equal numbers of users and start on round numbers.
 */
export function rangeEdges(tag: CatalogTag): Big[] {
  const own = ownEdges(tag);
  if (own.length > 0) return own;
  if ((tag.kind !== "number" && tag.kind !== "date") || tag.valueCount <= FEW_VALUES) return [];
  const [largest] = tag.layers.toSorted((left, right) => right.layout.users - left.layout.users);
  const { lows = [], edges = [], prefixes = [] } = largest?.layout ?? {};
  // Each prefix ends at a sixteenth of the users.
  const quantiles =
    prefixes.length > 0 ? prefixes.map((last) => edges[lows.indexOf(last + 1)]) : edges.slice(1);
  const stride = Math.ceil((quantiles.length + 1) / RANGES);
  const cuts = quantiles.flatMap((edge, index) =>
    edge !== undefined && (index + 1) % stride === 0 ? [new Big(edge)] : [],
  );

  const decimals = Math.max(...edges.map((edge) => edge.split(".")[1]?.length ?? 0), 0);
  const finest = new Big(`1e-${decimals}`);
  const rounded: Big[] = [];
  for (const [index, cut] of cuts.entries()) {
    const room = cut.minus(cuts[index - 1] ?? edges[0] ?? cut).times(0.2);
    rounded.push(
      tag.kind === "date" ? cut : roundDownTo(cut, roundWidth(room.gt(finest) ? room : finest)),
    );
  }
  return rounded.filter((edge, index) => edge.gt(rounded[index - 1] ?? edges[0] ?? edge));
}

/** The range that follows `index` edges. */
export function describeRange(
  tag: CatalogTag,
  edges: readonly Big[],
  index: number,
): Pick<TgiRow, "value" | "range"> {
  const [gte, lt] = [edges[index - 1], edges[index]].map((edge) => edge && showNumber(tag, edge));
  if (gte === undefined) return { value: `< ${lt}`, range: { lt } };
  return lt === undefined
    ? { value: `≥ ${gte}`, range: { gte } }
    : { value: `${gte} to < ${lt}`, range: { gte, lt } };
}
