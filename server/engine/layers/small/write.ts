// Writes a small layer. Node works out all that it stores, so the engine gets a few inserts whatever its width.

import { isDeepStrictEqual } from "node:util";
import { partition } from "es-toolkit";
import { takeAllocation } from "#kernel/allocations/draft";
import type {
  Catalog,
  CatalogIdentifierType,
  CatalogWorkspace,
  Layer,
  StoredSet,
  TagLayer,
} from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import type { WriteContext } from "#kernel/jobs/context";
import { takeTurns } from "#platform/runtime/turns";
import { membersKey } from "../../resident/members";
import type { NewLayer, NewLayerTag, Outcome } from "../outcome";
import type { Extent } from "../totals";
import { allOf } from "../workbench";
import {
  addTo,
  type Column,
  columnCache,
  type HeldValue,
  identityOfValue,
  readColumns,
  type Tally,
} from "./columns";
import { measureChanges, type TagChange } from "./extents";
import { planFolding } from "./folding";
import type { HeldValues } from "./held-values";
import { invertIdentifiers, invertTag } from "./invert";
import { Rows } from "./rows";
import { readSet, setCache } from "./sets";
import { warmWritten } from "./warm";

/** By code: the values that a load gives to some of its users, each at most once. The others keep what they have. */
type Given = ReadonlyMap<number, readonly HeldValue[]>;

interface SmallTag
  extends Pick<NewLayerTag, "name" | "kind" | "multiple" | "caseSensitive" | "renewed"> {
  readonly given: Given;
}

/** A load of at most `smallLoadCells`, whose tags have no dimensions. */
export interface SmallLoad {
  /** The workspace as it was when the users' IDs were read. */
  readonly readAt: CatalogWorkspace;
  readonly codes: readonly number[];
  readonly tags: readonly SmallTag[];
  readonly identifiers: readonly { readonly type: CatalogIdentifierType; readonly given: Given }[];
  readonly held: HeldValues;
}

/** Erasures and failed loads leave gaps in everyone. With too many, it is not copied about with the pool. */
const MOST_POOLED_BYTES = 256 * 2 ** 10;

type Reader = (code: number) => readonly HeldValue[];

/** The field's cells, in which equal values are one object with the oldest spelling, and what the load changes. */
function fillTag(
  given: Given,
  codes: readonly number[],
  heldBy: Reader,
): Pick<Column, "cells"> & Omit<TagChange, "before"> {
  const spellings = new Map<string, HeldValue>();
  const shared = (value: HeldValue): HeldValue => {
    const identity = identityOfValue(value);
    const known = spellings.get(identity);
    if (!known) spellings.set(identity, value);
    return known ?? value;
  };
  const cells = new Map<number, readonly HeldValue[]>();
  for (const code of codes) if (!given.has(code)) cells.set(code, heldBy(code).map(shared));
  const changes: Tally = new Map();
  let holders = 0;
  for (const [code, values] of given) {
    const [before, after] = [heldBy(code), values.map(shared)];
    cells.set(code, after);
    for (const value of after) addTo(changes, value, 1);
    for (const value of before) addTo(changes, value, -1);
    holders += Math.sign(after.length) - Math.sign(before.length);
  }
  return { cells, changes, holders };
}

function sumOf(tallies: readonly Tally[]): Tally {
  const sum: Tally = new Map();
  for (const tally of tallies)
    for (const { value, users } of tally.values()) addTo(sum, value, users);
  for (const [identity, { users }] of sum) if (users === 0) sum.delete(identity);
  return sum;
}

/**
 * Writes the load as a layer on top of the catalog's, and everyone if somebody is new. The layer is right only on
 * top of those very layers, since it repeats some of them.
 */
export async function writeSmall(
  { stores, signal }: WriteContext,
  { whole: catalog }: Catalog,
  load: SmallLoad,
  replace: boolean,
): Promise<{ newLayer: NewLayer; outcome: Outcome }> {
  const { db, warehouse, memory } = stores;
  const { buckets, shards } = warehouse;
  const before = catalog.workspace.everyone;
  const published = [
    ...load.tags.map(({ name }) => catalog.findTag(name)),
    ...load.identifiers.map(({ type }) => catalog.requireIdentifierType(type.key)),
  ];
  const holders = replace ? [] : published.flatMap((holder) => holder ?? []);
  const stacks = published.map((holder): readonly Layer[] =>
    replace ? [] : (holder?.layers ?? []),
  );
  const [members, erased, columns] = await Promise.all([
    readSet(warehouse, before),
    readSet(warehouse, before.erased),
    readColumns(warehouse, holders),
  ]);
  const columnOf = (layer: Layer): Column => columns.get(addressOf(layer)) as Column;
  const own = load.codes.filter((code) => !erased.has(code));
  const isWhole = own.length === load.codes.length;
  const unlessErased = (given: Given): Given =>
    isWhole ? given : new Map([...given].filter(([code]) => !erased.has(code)));
  const { codes, folded } = planFolding(own, stacks, (layer) => columnOf(layer).cells.keys());
  await load.held.read(
    holders,
    codes.filter((code) => members.has(code)),
  );

  const rows = new Rows(warehouse);
  let everyone: StoredSet = { allocation: before.allocation, users: before.users };
  if (own.some((code) => !members.has(code))) {
    const grown = members.clone().addMany(own);
    grown.runOptimize();
    const isPooled = grown.getSerializationSizeInBytes(true) <= MOST_POOLED_BYTES;
    everyone = { allocation: await takeAllocation(db, "everyone", isPooled), users: grown.size };
    rows.addSet(everyone.allocation, grown);
    setCache(warehouse).set(everyone.allocation, grown);
  }
  const allocation = await takeAllocation(db, "segment", true);
  rows.addBitmap({ allocation, field: 0, low: 0, high: 0 }, codes);
  const destination = {
    rows,
    buckets,
    allocation,
    codes,
    codesByShard: shards.map((_, shard) => codes.filter((code) => buckets.shardOf(code) === shard)),
  };

  const turns = takeTurns();
  const cache = columnCache(warehouse);
  const tags: (TagChange & { incoming: NewLayerTag; beneath: readonly TagLayer[] })[] = [];
  for (const [index, { given, ...tag }] of load.tags.entries()) {
    if (turns.isOver()) await turns.next();
    const field = index + 1;
    const existing = replace ? undefined : catalog.findTag(tag.name);
    const layers = existing?.layers ?? [];
    const [taken, beneath] = partition(layers, (layer) => folded.has(layer));
    const { cells, ...change } = fillTag(unlessErased(given), codes, load.held.reader(layers));
    const layout = invertTag({ ...destination, field }, tag.kind, cells);
    const changes = sumOf([...taken.map((layer) => columnOf(layer).changes), change.changes]);
    for (const { value, users } of beneath.length > 0 ? changes.values() : [])
      rows.add("value_totals", { version: allocation, field, ...value, users });
    cache.set(addressOf({ allocation, field }), { cells, changes, isFirst: beneath.length === 0 });
    const small = tag.multiple || existing?.multiple ? "ordinals" : "ordinal";
    tags.push({ ...change, before: existing, beneath, incoming: { ...tag, field, layout, small } });
  }

  const repeated: Layer[] = [];
  const identifiers = load.identifiers.map(({ type, given }, index) => {
    const field = load.tags.length + index + 1;
    const layers = stacks[field - 1] ?? [];
    const heldBy = load.held.reader(layers);
    const cells = new Map(codes.map((code) => [code, given.get(code) ?? heldBy(code)]));
    invertIdentifiers({ ...destination, field }, type, cells);
    cache.set(addressOf({ allocation, field }), {
      cells,
      changes: new Map(),
      isFirst: layers.every((layer) => folded.has(layer)),
    });
    const isRepeated = (layer: Layer): boolean =>
      [...columnOf(layer).cells].every(
        ([code, values]) => values.length === 0 || isDeepStrictEqual(values, cells.get(code)),
      );
    repeated.push(...layers.filter((layer) => folded.has(layer) && isRepeated(layer)));
    return { field, type };
  });
  for (const layer of folded) cache.delete(addressOf(layer));

  const touched = codes.length;
  const layerOf = ({ field, layout, small }: NewLayerTag): TagLayer => ({
    allocation,
    field,
    touched,
    layout,
    small,
  });
  const isResident = (layer: Layer): boolean => memory.residence.has(membersKey(layer));
  const counted = tags.flatMap(({ before, incoming }) =>
    before?.layers.some(isResident) ? layerOf(incoming) : [],
  );
  const sets = [
    { allocation, users: touched },
    ...(everyone.users > before.users ? [everyone] : []),
  ];
  const measuring = measureChanges(stores, catalog, columns, tags);
  await allOf([
    rows.send({ signal }),
    measuring,
    ...(counted.length > 0 ? [warmWritten(stores, catalog, rows, sets, counted)] : []),
  ]);
  const extents = await measuring;
  return {
    newLayer: {
      allocation,
      users: touched,
      readAt: load.readAt,
      tags: tags.map(({ incoming }) => incoming),
      identifiers,
      isSmall: true,
    },
    outcome: {
      everyone,
      holdsErased: false,
      outgoing: replace
        ? published.flatMap((holder): readonly Layer[] => holder?.layers ?? [])
        : [...folded],
      repeated,
      tags: tags.map(({ incoming, beneath }, index) => {
        const layers = [...beneath, layerOf(incoming)];
        return { incoming, layers, ...(extents[index] as Extent) };
      }),
    },
  };
}
