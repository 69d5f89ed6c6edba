import Big from "big.js";
import type { Catalog, TagLayer } from "#kernel/catalog/catalog";
import { binsOf } from "#kernel/catalog/layout";
import type { Stores } from "#kernel/stores";
import { takeTurns } from "#platform/runtime/turns";
import { LARGEST_NUMBER, NUMBER_TYPE } from "#platform/warehouse/schema";
import type { StatementOptions } from "#platform/warehouse/shard";
import { among, array, bound, join, type Sql, sql, tuple, unionAll } from "#platform/warehouse/sql";
import { findValues, type LayerValues } from "../resident/values";
import type { LocatedValue } from "../rules/layers";
import type { Locations } from "../rules/normalise";
import type { TagCondition } from "../rules/resolve";
import { requireWhole } from "../rules/stored-sets";
import { type Ask, locateCombinations } from "./locate-combinations";
import { locateMatching } from "./locate-matching";
import type { Memory } from "./memory";

interface ValueAddress {
  readonly layer: TagLayer;
  readonly key: string;
  readonly ordered: boolean;
}

/** One end of a range, which falls inside a bin. */
interface BoundAddress {
  readonly layer: TagLayer;
  readonly bin: number;
  readonly number: string;
}

type PlacedBound = BoundAddress & { readonly position: number };

const VALUES_PER_STATEMENT = 50_000;
const BOUNDS_PER_STATEMENT = 200;

function nameOf(
  { allocation, field }: { allocation: number; field: number },
  part: string | number,
): string {
  return `${allocation}.${field} ${part}`;
}

function* batchesOf<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** How many of the ascending numbers pass the test, which must fail from some point on. */
function countWhile(numbers: readonly string[], passes: (number: Big) => boolean): number {
  let low = 0;
  let high = numbers.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(new Big(numbers[middle] ?? 0))) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The ordinal, if the layout alone settles it; otherwise the bin whose values have to be read. */
function searchLayout(
  { layout }: TagLayer,
  number: Big,
  isDay: boolean,
): { ordinal: number } | { bin: number } {
  const index = countWhile(layout.edges, (edge) => edge.lt(number)) - 1;
  const bin = binsOf(layout)[index];
  if (bin === undefined) return { ordinal: 1 };
  const startsNextBin = number.eq(layout.edges[index + 1] ?? "1e38");
  if (bin.low === bin.high || startsNextBin) return { ordinal: bin.high + 1 };
  const [start = 0, next] = layout.edges.slice(index, index + 2).map(Number);
  const hasEveryDay = isDay && next === start + bin.high - bin.low + 1;
  if (!hasEveryDay) return { bin: index };
  return { ordinal: bin.low + number.minus(start).round(0, Big.roundUp).toNumber() };
}

/** Asks every layer for every value, which finds a few that nobody wanted but keeps the lists flat. */
function selectValues(addresses: readonly ValueAddress[], test: (keys: string[]) => Sql): Sql[] {
  if (addresses.length === 0) return [];
  const layers = [...new Set(addresses.map(({ layer }) => layer))];
  return [
    sql`SELECT version, field, if(key = '', toString(number), key) AS text, ordinal, users FROM tag_values
      WHERE (version, field) IN ${among(
        "Tuple(UInt32, UInt32)",
        layers.map(({ allocation, field }) => tuple(allocation, field)),
      )} AND ${test([...new Set(addresses.map(({ key }) => key))])}`,
  ];
}

async function readValues(
  memory: Memory,
  wanted: ReadonlyMap<string, ValueAddress>,
  ask: Ask,
): Promise<Map<string, LocatedValue | false | undefined>> {
  const found = new Map([...wanted.keys()].map((name) => [name, memory.values.get(name)]));
  const missing = [...wanted].filter(([name]) => found.get(name) === undefined);
  for (const batch of batchesOf(missing, VALUES_PER_STATEMENT)) {
    const addresses = batch.map(([, address]) => address);
    const selects = [
      ...selectValues(
        addresses.filter(({ ordered }) => !ordered),
        (keys) => sql`number = 0 AND key IN ${among("String", keys)}`,
      ),
      ...selectValues(
        addresses.filter(({ ordered }) => ordered),
        (numbers) => sql`number IN ${among(NUMBER_TYPE, numbers)}`,
      ),
    ];
    const rows = await ask<LocatedValue & { version: number; field: number; text: string }>(
      unionAll(selects),
    );
    for (const { version, field, text, ordinal, users } of rows) {
      found.set(nameOf({ allocation: version, field }, text), { ordinal, users });
    }
    for (const [name] of batch) memory.values.set(name, found.get(name) ?? false);
  }
  return found;
}

/** For each bound, by its position, the first ordinal in its bin whose value is not below it. */
function selectFirstOrdinals(layer: TagLayer, bounds: readonly PlacedBound[]): Sql {
  const { edges, lows } = layer.layout;
  const ranges = [...new Set(bounds.map(({ bin }) => bin))].map((bin) => {
    return sql`number BETWEEN ${bound(NUMBER_TYPE, edges[bin])} AND ${bound(NUMBER_TYPE, edges[bin + 1] ?? LARGEST_NUMBER)}`;
  });
  const wanted = bounds.map(({ position, bin, number }) => tuple(position, lows[bin], number));
  return sql`
    SELECT wanted.1 AS position, min(ordinal) AS first
    FROM (
      SELECT number, ordinal, roundDown(ordinal, ${array("UInt32", lows)}) AS low FROM tag_values
      WHERE version = ${layer.allocation} AND field = ${layer.field} AND indexHint(${join(ranges, " OR ")})
    ) AS stored
    JOIN (SELECT arrayJoin(${array(`Tuple(UInt32, UInt32, ${NUMBER_TYPE})`, wanted)}) AS wanted) AS bounds ON low = wanted.2
    WHERE number >= wanted.3 GROUP BY position`;
}

async function readBounds(
  memory: Memory,
  wanted: ReadonlyMap<string, BoundAddress>,
  ask: Ask,
): Promise<Map<string, number | undefined>> {
  const found = new Map([...wanted.keys()].map((name) => [name, memory.bounds.get(name)]));
  const missing = [...wanted]
    .filter(([name]) => found.get(name) === undefined)
    .map(([name, address], position) => ({ ...address, name, position }));
  for (const batch of batchesOf(missing, BOUNDS_PER_STATEMENT)) {
    const selects = [...new Set(batch.map(({ layer }) => layer))].map((layer) =>
      selectFirstOrdinals(
        layer,
        batch.filter((each) => each.layer === layer),
      ),
    );
    const rows = await ask<{ position: number; first: number }>(unionAll(selects));
    const firsts = new Map(rows.map(({ position, first }) => [position, first]));
    for (const { name, position, layer, bin } of batch) {
      const first = firsts.get(position) ?? layer.layout.lows[bin + 1] ?? layer.layout.values + 1;
      found.set(name, first);
      memory.bounds.set(name, first);
    }
  }
  return found;
}

/** A rule may list so many values that searching for them in one go would hold up every other request. */
async function findInMemory(
  resident: ReadonlyMap<TagLayer, LayerValues>,
  conditions: readonly Pick<TagCondition, "tag" | "selection">[],
): Promise<Map<TagLayer, Map<string, LocatedValue | undefined>>> {
  const found = new Map([...resident.keys()].map((layer) => [layer, new Map()]));
  const turns = takeTurns();
  for (const { tag, selection } of conditions) {
    for (const layer of tag.layers) {
      const [values, own] = [resident.get(layer), found.get(layer)];
      if (!values || !own || selection.type !== "values") continue;
      for (const key of selection.keys) {
        if (key && !own.has(key)) own.set(key, values.find(key));
        if (turns.isOver()) await turns.next();
      }
    }
  }
  return found;
}

/** Finds the ordinals that the conditions' values and bounds have in each layer. */
export async function locate(
  stores: Stores,
  catalog: Catalog,
  conditions: Iterable<Pick<TagCondition, "tag" | "selection" | "combination">>,
  options: StatementOptions,
): Promise<Locations> {
  const wantedValues = new Map<string, ValueAddress>();
  const wantedBounds = new Map<string, BoundAddress>();
  const settled = new Map<string, number>();
  const all = [...conditions];
  const combined = all.filter(({ combination }) => combination !== undefined);
  const plain = all.filter(
    ({ combination, selection: { type } }) =>
      combination === undefined && (type === "values" || type === "range"),
  );
  const { warehouse, memory } = stores;
  const source = { warehouse, everyone: catalog.workspace.everyone, options };
  const layers = plain.flatMap(({ tag }) => tag.layers);
  const resident = await findValues(memory.residence, layers, source);
  const inMemory = await findInMemory(resident, plain);
  for (const { tag, selection } of plain) {
    for (const layer of tag.layers.filter((own) => !resident.has(own))) {
      for (const key of selection.type === "values" ? selection.keys : []) {
        if (key)
          wantedValues.set(nameOf(layer, key), { layer, key, ordered: tag.kind !== "choice" });
      }
      for (const number of selection.type === "range" ? [selection.from, selection.to] : []) {
        const place = searchLayout(layer, number, tag.kind === "date");
        if ("ordinal" in place) {
          settled.set(nameOf(layer, number.toFixed()), place.ordinal);
          continue;
        }
        const address = { layer, bin: place.bin, number: number.toFixed() };
        wantedBounds.set(nameOf(layer, address.number), address);
      }
    }
  }

  // A shard that has lost its data finds no value, and memory would then count nobody without noticing.
  const ask = async <Row>(statement: Sql): Promise<Row[]> => {
    const rows = await warehouse.home.rows<Row>(statement, options);
    await requireWhole(warehouse, source.everyone, options);
    return rows;
  };
  const [values, bounds, spans, holders] = await Promise.all([
    readValues(memory, wantedValues, ask),
    readBounds(memory, wantedBounds, ask),
    locateCombinations(memory, combined, ask),
    locateMatching(stores, catalog, all, options),
  ]);
  return {
    spans,
    holders,
    value(layer, key) {
      const own = inMemory.get(layer);
      return (own ? own.get(key) : values.get(nameOf(layer, key))) || undefined;
    },
    firstFrom(layer, number) {
      const own = resident.get(layer);
      if (own) return own.firstFrom(number.toFixed());
      const name = nameOf(layer, number.toFixed());
      const first = settled.get(name) ?? bounds.get(name);
      if (first === undefined) throw new Error("The bound is not one of the conditions'");
      return first;
    },
  };
}
