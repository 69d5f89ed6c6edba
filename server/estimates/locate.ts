import Big from "big.js";
import type { TagLayer } from "../catalog/catalog";
import { binsOf } from "../catalog/layout";
import type { LocatedValue } from "../rules/layers";
import type { Locations } from "../rules/normalise";
import type { TagCondition } from "../rules/resolve";
import type { Stores } from "../stores";
import { NUMBER_TYPE } from "../warehouse/schema";
import type { StatementOptions } from "../warehouse/shard";
import { array, bound, join, sql, tuple } from "../warehouse/sql";
import type { BinValues } from "./memory";

interface ValueAddress {
  readonly layer: TagLayer;
  readonly key: string;
  readonly ordered: boolean;
}

interface BinAddress {
  readonly layer: TagLayer;
  readonly bin: number;
}

const VALUES_PER_STATEMENT = 50_000;
const BINS_PER_STATEMENT = 100;

function nameOf(
  { version, field }: { version: number; field: number },
  part: string | number,
): string {
  return `${version}.${field} ${part}`;
}

function* batchesOf<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** How many of the ascending numbers pass the test, which must fail from some point on. */
function countWhile(numbers: readonly string[], passes: (number: Big) => boolean): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(new Big(numbers[middle] ?? 0))) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The ordinal, if the layout alone settles it; otherwise the bin whose values have to be read. */
function searchLayout({ layout }: TagLayer, number: Big): { ordinal: number } | { bin: number } {
  const index = countWhile(layout.edges, (edge) => edge.lt(number)) - 1;
  const bin = binsOf(layout)[index];
  if (bin === undefined) return { ordinal: 1 };
  const startsNextBin = number.eq(layout.edges[index + 1] ?? "1e38");
  return bin.low === bin.high || startsNextBin ? { ordinal: bin.high + 1 } : { bin: index };
}

async function readValues(
  { warehouse, memory }: Stores,
  wanted: ReadonlyMap<string, ValueAddress>,
  options: StatementOptions,
): Promise<Map<string, LocatedValue | false | undefined>> {
  const found = new Map([...wanted.keys()].map((name) => [name, memory.values.get(name)]));
  const missing = [...wanted].filter(([name]) => found.get(name) === undefined);
  for (const batch of batchesOf(missing, VALUES_PER_STATEMENT)) {
    const addresses = batch.map(([, { layer, key, ordered }]) =>
      tuple(layer.version, layer.field, "", ordered ? key : "0", ordered ? "" : key),
    );
    const rows = await warehouse.home.rows<
      LocatedValue & { version: number; field: number; text: string }
    >(
      sql`SELECT version, field, if(key = '', toString(number), key) AS text, ordinal, users FROM tag_values
        WHERE (version, field, dimensions, number, key)
          IN ${array(`Tuple(UInt32, UInt32, String, ${NUMBER_TYPE}, String)`, addresses)}`,
      options,
    );
    for (const row of rows)
      found.set(nameOf(row, row.text), { ordinal: row.ordinal, users: row.users });
    for (const [name] of batch) memory.values.set(name, found.get(name) ?? false);
  }
  return found;
}

async function readBins(
  { warehouse, memory }: Stores,
  wanted: ReadonlyMap<string, BinAddress>,
  options: StatementOptions,
): Promise<Map<string, BinValues | undefined>> {
  const found = new Map([...wanted.keys()].map((name) => [name, memory.bins.get(name)]));
  const missing = [...wanted].filter(([name]) => found.get(name) === undefined);
  for (const batch of batchesOf(missing, BINS_PER_STATEMENT)) {
    const tests = batch.map(([, { layer, bin }]) => {
      const [from, to] = layer.layout.edges
        .slice(bin, bin + 2)
        .map((edge) => bound(NUMBER_TYPE, edge));
      return sql`version = ${layer.version} AND field = ${layer.field} AND dimensions = ''
        ${from ? sql`AND number >= ${from}` : sql``} ${to ? sql`AND number < ${to}` : sql``}`;
    });
    const rows = await warehouse.home.rows<BinValues & { index: number }>(
      sql`SELECT multiIf(${join(tests.map((test, index) => sql`${test}, ${index}`))}, 0) AS index,
          arraySort(groupArray(number)) AS numbers, arraySort(groupArray(ordinal)) AS ordinals
        FROM tag_values WHERE ${join(tests, " OR ")} GROUP BY index`,
      options,
    );
    for (const [index, [name]] of batch.entries()) {
      const values = rows.find((row) => row.index === index) ?? { numbers: [], ordinals: [] };
      found.set(name, values);
      memory.bins.set(name, values);
    }
  }
  return found;
}

/** Finds the ordinals that the conditions' values and bounds have in each layer. */
export async function locate(
  stores: Stores,
  conditions: Iterable<Pick<TagCondition, "tag" | "selection">>,
  options: StatementOptions,
): Promise<Locations> {
  const wantedValues = new Map<string, ValueAddress>();
  const wantedBins = new Map<string, BinAddress>();
  for (const { tag, selection } of conditions) {
    for (const layer of tag.layers) {
      for (const { key } of selection.type === "values" ? selection.values : []) {
        if (key)
          wantedValues.set(nameOf(layer, key), { layer, key, ordered: tag.kind !== "choice" });
      }
      for (const number of selection.type === "range" ? [selection.from, selection.to] : []) {
        const place = searchLayout(layer, number);
        if ("bin" in place) wantedBins.set(nameOf(layer, place.bin), { layer, bin: place.bin });
      }
    }
  }

  const [values, bins] = await Promise.all([
    readValues(stores, wantedValues, options),
    readBins(stores, wantedBins, options),
  ]);
  return {
    value: (layer, key) => values.get(nameOf(layer, key)) || undefined,
    firstFrom(layer, number) {
      const place = searchLayout(layer, number);
      if ("ordinal" in place) return place.ordinal;
      const { numbers = [], ordinals = [] } = bins.get(nameOf(layer, place.bin)) ?? {};
      const nextBin = layer.layout.lows[place.bin + 1] ?? layer.layout.values + 1;
      return ordinals[countWhile(numbers, (value) => value.lt(number))] ?? nextBin;
    },
  };
}
