// Counts every value of some tags within some sets of users, from memory. value-counts.ts does the same by SQL.
import { maxBy, sum, sumBy } from "es-toolkit";
import type { Catalog, TagLayer } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { takeTurns } from "#platform/runtime/turns";
import type { StatementOptions } from "#platform/warehouse/shard";
import { flatten, leavesOf, partsOfLeaves } from "../resident/flatten";
import type { Held } from "../resident/residence";
import { LayerValues, valuesOfLayer } from "../resident/values";
import { overriddenIn, touchedBy } from "../rules/layers";
import type { SetBuilder, SetNode } from "../rules/sets";
import { blockShift } from "./blocks";
import { ordinalsOfLayer } from "./resident-ordinals";
import type { LayeredTag } from "./value-counts";

/** Each thread has a counter for every value and set. */
const MOST_COUNTERS = 2 ** 26;
/** The values of a tag's other layers are matched one by one with those of its largest. */
const MOST_MATCHED_VALUES = 500_000;
/** Those that match none are sorted in one go, which must not hold up other requests. */
const MOST_MATCHED_OF_TAG = 30_000;

/** A value that the tag's largest layer lacks. */
interface FurtherValue {
  readonly text: string;
  readonly label: string;
  /** In everyone, and then in each group. */
  readonly counts: number[];
}

export interface TalliedTag {
  /** Those of the layer that has the most. */
  readonly values: LayerValues;
  /** In everyone and then in each group, by ordinal in `values`. An ordinal that nobody has is no value. */
  readonly counts: readonly Uint32Array[];
  /** By ordinal, where an older layer spells the value. */
  readonly labels: ReadonlyMap<number, string>;
  readonly further: readonly FurtherValue[];
}

interface CountedLayer {
  readonly values: LayerValues;
  readonly counts: Uint32Array[];
}

function addTo(totals: Uint32Array, counts: Uint32Array, sign = 1): Uint32Array {
  for (let index = 0; index < totals.length; index++) {
    (totals[index] as number) += sign * (counts[index] as number);
  }
  return totals;
}

/** The layers are oldest first, and a value is spelt as in the oldest that has it. */
async function mergeLayers(layers: readonly CountedLayer[]): Promise<TalliedTag> {
  const largest = maxBy(layers, ({ values }) => values.sorted.length) as CountedLayer;
  const labels = new Map<number, string>();
  const further = new Map<string, FurtherValue>();
  const turns = takeTurns();
  for (const [age, layer] of layers.entries()) {
    if (layer === largest) continue;
    const isOlder = age < layers.indexOf(largest);
    for (const own of layer.values.sorted) {
      if (turns.isOver()) await turns.next();
      const text = layer.values.text(own);
      const ordinal = largest.values.find(text)?.ordinal;
      if (ordinal === undefined) {
        const value = further.get(text) ?? { text, label: layer.values.label(own), counts: [] };
        further.set(text, value);
        for (const [group, counts] of layer.counts.entries()) {
          value.counts[group] = (value.counts[group] ?? 0) + (counts[own] as number);
        }
        continue;
      }
      if (isOlder && !labels.has(ordinal)) labels.set(ordinal, layer.values.label(own));
      for (const [group, counts] of largest.counts.entries()) {
        (counts[ordinal] as number) += layer.counts[group]?.[own] as number;
      }
    }
  }
  return { ...largest, labels, further: [...further.values()].filter(({ counts }) => counts[0]) };
}

interface Wanted {
  readonly layer: TagLayer;
  /** The layer's users whom it no longer counts for, and then the others in each group. */
  readonly sets: readonly SetNode[];
}

/** Undefined if something is not held. */
async function countLayers(
  { warehouse: { buckets } }: Stores,
  { workspace: { codeEnd } }: Catalog,
  wanted: readonly Wanted[],
  held: Held,
  { nobody, signal }: { nobody: SetNode; signal: AbortSignal | undefined },
): Promise<CountedLayer[] | undefined> {
  const asked = wanted.flatMap(({ layer, sets }) =>
    sets.flatMap((set) => (set === nobody ? [] : { layer, set })),
  );
  const flattened = flatten(
    asked.map(({ set }) => set),
    held,
  );
  const kept = wanted.map(({ layer }) => held.get(valuesOfLayer(layer).key)?.kept);
  const tallies = asked.map(({ layer }, index) => ({
    set: flattened?.positions[index] ?? 0,
    part: held.get(ordinalsOfLayer(layer).key)?.id ?? 0,
    values: layer.layout.values,
  }));
  if (!flattened || tallies.some(({ part }) => part === 0)) return undefined;
  if (!kept.every((values) => values instanceof LayerValues)) return undefined;

  const threads = Math.min(held.threads.size, Math.ceil(codeEnd / buckets.size));
  if (threads * sumBy(tallies, ({ values }) => values) > MOST_COUNTERS) return undefined;
  const question = { sets: flattened.flat, tallies, blockShift: blockShift(buckets) };
  const codes = { from: 0, to: codeEnd };
  const shares = await held.threads.evaluate("tally", question, buckets, codes, signal);
  if (!shares) return undefined;
  const [sums = [], ...others] = shares;
  for (const share of others) {
    for (const [index, counts] of share.entries()) addTo(sums[index] as Uint32Array, counts);
  }

  let next = 0;
  return kept.map((values, index) => {
    const [gone, ...groups] = (wanted[index]?.sets ?? []).map((set) =>
      set === nobody ? undefined : sums[next++],
    );
    const totals = gone ? addTo(values.users.slice(), gone, -1) : values.users;
    const inGroups = groups.map((counts) => counts ?? new Uint32Array(totals.length));
    return { values, counts: [totals, ...inGroups] };
  });
}

/** By tag ID, for the tags that have layers. Undefined if it takes SQL: see `selectValueCounts`. */
export async function tallyValues(
  stores: Stores,
  catalog: Catalog,
  { sets, groups }: { readonly sets: SetBuilder; readonly groups: readonly SetNode[] },
  tags: readonly LayeredTag[],
  options: StatementOptions,
): Promise<Map<number, TalliedTag> | undefined> {
  const matched = tags.map(({ layers }) => {
    const sizes = layers.map(({ layout }) => layout.values);
    return sum(sizes) - Math.max(0, ...sizes);
  });
  const areMany = matched.some((values) => values > MOST_MATCHED_OF_TAG);
  if (areMany || sum(matched) > MOST_MATCHED_VALUES) return undefined;
  const wanted = tags.flatMap(({ layers }) =>
    layers.map((layer): Wanted => {
      const overridden = overriddenIn(sets, layers, layer);
      const own = (set: SetNode): SetNode => sets.and([touchedBy(sets, layer), set]);
      const counted = groups.map((group) => sets.except(own(group), overridden));
      return { layer, sets: [own(overridden), ...counted] };
    }),
  );
  const leaves = leavesOf(wanted.flatMap((each) => each.sets));
  if (leaves.some(({ events }) => events)) return undefined;

  const parts = [
    ...partsOfLeaves(catalog, leaves),
    ...wanted.flatMap(({ layer }) => [valuesOfLayer(layer), ordinalsOfLayer(layer)]),
  ];
  const source = { warehouse: stores.warehouse, everyone: catalog.workspace.everyone, options };
  const counted = await stores.memory.residence.using(parts, source, (held) =>
    countLayers(stores, catalog, wanted, held, { nobody: sets.nobody, signal: options.signal }),
  );
  if (!counted) return undefined;

  const tallied = new Map<number, TalliedTag>();
  for (const { id, layers } of tags) {
    // Merging adds to the totals, which must not be the stored ones.
    const own = counted.splice(0, layers.length).map(({ values, counts }) => ({
      values,
      counts: counts.map((each) =>
        layers.length > 1 && each === values.users ? each.slice() : each,
      ),
    }));
    if (own.length > 0) tallied.set(id, await mergeLayers(own));
  }
  return tallied;
}
