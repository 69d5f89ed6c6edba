// Counts every value of some tags within some sets of users, from memory. value-counts.ts does the same by SQL.
import type Big from "big.js";
import { maxBy, sum, sumBy } from "es-toolkit";
import type { Catalog, TagLayer } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { takeTurns } from "#platform/runtime/turns";
import type { StatementOptions } from "#platform/warehouse/shard";
import { flatten, leavesOf, partsOfLeaves } from "../resident/flatten";
import type { Held } from "../resident/residence";
import { digestOf } from "../resident/threads/digest";
import type { Digest } from "../resident/threads/messages";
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
  readonly type: "values";
  /** Those of the layer that has the most. */
  readonly values: LayerValues;
  /**
   * In everyone and then in each group, by ordinal in `values`. An ordinal whose total is 0 is no value. The lists
   * may end before the values that are rarer than `Needs.least`.
   */
  readonly counts: readonly Uint32Array[];
  /** By ordinal, where an older layer spells the value. */
  readonly labels: ReadonlyMap<number, string>;
  readonly further: readonly FurtherValue[];
}

interface Grouping {
  readonly sets: SetBuilder;
  readonly groups: readonly SetNode[];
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
  return {
    type: "values",
    ...largest,
    labels,
    further: [...further.values()].filter(({ counts }) => counts[0]),
  };
}

/** What a report needs of the values, so that millions of counts need not be handed about. */
export interface Needs {
  /** By ID, for the tags whose values are wanted only as the ranges between these numbers. */
  readonly edges: ReadonlyMap<number, readonly Big[]>;
  /** Values that fewer users have may be left out. */
  readonly least: number;
}

export interface TalliedRanges {
  readonly type: "ranges";
  /** In everyone and then in each group, by range. */
  readonly counts: readonly Uint32Array[];
}

interface Wanted {
  readonly layer: TagLayer;
  /** The layer's users whom it no longer counts for, and then the others in each group. */
  readonly sets: readonly SetNode[];
  digest(values: LayerValues): Digest;
}

function planDigest({ id, layers }: LayeredTag, { edges, least }: Needs): Wanted["digest"] {
  const bounds = edges.get(id);
  if (bounds)
    return (values) => ({ starts: [1, ...bounds.map((edge) => values.firstFrom(edge.toFixed()))] });
  // A value that is rare in one layer may be common in another.
  return (values) => ({ end: values.endOfCommon(layers.length === 1 ? least : 0) });
}

/** Adds the others into the first. */
function addUp([sums = [], ...others]: readonly Uint32Array[][]): Uint32Array[] {
  for (const other of others) {
    for (const [index, counts] of other.entries()) addTo(sums[index] as Uint32Array, counts);
  }
  return sums;
}

/** Undefined if something is not held. */
async function countLayers(
  { warehouse: { buckets } }: Stores,
  { workspace: { codeEnd } }: Catalog,
  { sets: { nobody }, groups }: Grouping,
  wanted: readonly Wanted[],
  held: Held,
  signal: AbortSignal | undefined,
): Promise<CountedLayer[] | undefined> {
  const layers = wanted.flatMap(({ layer, sets, digest }) => {
    const values = held.get(valuesOfLayer(layer).key)?.kept;
    const part = held.get(ordinalsOfLayer(layer).key)?.id;
    return part && values instanceof LayerValues
      ? { layer, sets, values, part, digest: digest(values) }
      : [];
  });
  const asked = layers.flatMap((own) =>
    own.sets.flatMap((set) => (set === nobody ? [] : { own, set })),
  );
  const flattened = flatten(
    asked.map(({ set }) => set),
    held,
    groups,
  );
  if (!flattened || layers.length < wanted.length) return undefined;

  const tallies = asked.map(({ own: { layer, part, digest } }, index) => ({
    set: flattened.positions[index] ?? 0,
    part,
    values: layer.layout.values,
    digest,
  }));
  const threads = Math.min(held.threads.size, Math.ceil(codeEnd / buckets.size));
  if (threads * sumBy(tallies, ({ values }) => values) > MOST_COUNTERS) return undefined;
  const question = { ...flattened.evaluation, tallies, blockShift: blockShift(buckets) };
  const codes = { from: 0, to: codeEnd };
  const shares = await held.threads.evaluate("tally", question, buckets, codes, signal);
  if (!shares) return undefined;

  const sums = addUp(shares);
  let next = 0;
  return layers.map(({ sets, values, digest }) => {
    const [gone, ...inGroups] = sets.map((set) => (set === nobody ? undefined : sums[next++]));
    const stored = digestOf(values.users, digest);
    const totals = gone ? addTo(stored.slice(), gone, -1) : stored;
    const counts = inGroups.map((own) => own ?? new Uint32Array(totals.length));
    return { values, counts: [totals, ...counts] };
  });
}

function areTooManyToMatch(tags: readonly LayeredTag[]): boolean {
  const matched = tags.map(({ layers }) => {
    const sizes = layers.map(({ layout }) => layout.values);
    return sum(sizes) - Math.max(0, ...sizes);
  });
  return (
    matched.some((values) => values > MOST_MATCHED_OF_TAG) || sum(matched) > MOST_MATCHED_VALUES
  );
}

/** By tag ID, for the tags that have layers. Undefined if it takes SQL: see `selectValueCounts`. */
export async function tallyValues(
  stores: Stores,
  catalog: Catalog,
  grouping: Grouping,
  tags: readonly LayeredTag[],
  needs: Needs,
  options: StatementOptions,
): Promise<Map<number, TalliedTag | TalliedRanges> | undefined> {
  if (areTooManyToMatch(tags.filter(({ id }) => !needs.edges.has(id)))) return undefined;
  const { sets, groups } = grouping;
  const wanted = tags.flatMap((tag) =>
    tag.layers.map((layer): Wanted => {
      const overridden = overriddenIn(sets, tag.layers, layer);
      const own = (set: SetNode): SetNode => sets.and([touchedBy(sets, layer), set]);
      const counted = groups.map((group) => sets.except(own(group), overridden));
      return { layer, sets: [own(overridden), ...counted], digest: planDigest(tag, needs) };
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
    countLayers(stores, catalog, grouping, wanted, held, options.signal),
  );
  if (!counted) return undefined;

  const tallied = new Map<number, TalliedTag | TalliedRanges>();
  for (const { id, layers } of tags) {
    // Merging adds to the totals, which must not be the stored ones.
    const own = counted.splice(0, layers.length).map(({ values, counts }) => ({
      values,
      counts: counts.map((each) =>
        layers.length > 1 && each.buffer === values.users.buffer ? each.slice() : each,
      ),
    }));
    if (own.length === 0) continue;
    tallied.set(
      id,
      needs.edges.has(id)
        ? { type: "ranges", counts: addUp(own.map(({ counts }) => counts)) }
        : await mergeLayers(own),
    );
  }
  return tallied;
}
