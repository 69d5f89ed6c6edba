// Turns sets into what the threads work on.

import type { Catalog, CatalogTag, TagLayer } from "#kernel/catalog/catalog";
import { pastLayersOf } from "#kernel/catalog/history";
import { addressOf } from "#kernel/catalog/layout";
import { inDependencyOrder, type Leaf, type SetNode } from "../rules/sets";
import {
  type Address,
  bytesOfSet,
  givenMembers,
  membersKey,
  membersOfField,
  membersOfLayer,
} from "./members";
import type { Part } from "./parts";
import type { Held } from "./residence";
import type { Evaluation, FlatLeaf, FlatSet } from "./threads/messages";

const indexes = new WeakMap<readonly CatalogTag[], Map<number, TagLayer>>();

function layersOf({ whole: { tags } }: Catalog): ReadonlyMap<number, TagLayer> {
  let index = indexes.get(tags);
  if (!index) {
    const layers = tags.flatMap((tag) => [...pastLayersOf(tag), ...tag.layers]);
    index = new Map(layers.map((layer) => [addressOf(layer), layer]));
    indexes.set(tags, index);
  }
  return index;
}

export function leavesOf(sets: readonly SetNode[]): Leaf[] {
  return inDependencyOrder(sets).filter((set) => set.type === "leaf");
}

/** The parts that have the leaves' stored pieces. */
export function partsOfLeaves(catalog: Catalog, leaves: readonly Leaf[]): Part[] {
  const { codeEnd } = catalog.workspace;
  const layers = layersOf(catalog);
  const parts = new Map<number | string, Part>();
  for (const leaf of leaves) {
    const { bitmaps, postings, users, given } = leaf;
    if (given) parts.set(leaf.key, givenMembers(leafKey(leaf), given.piece));
    for (const piece of [...bitmaps, ...postings]) {
      const address = addressOf(piece);
      if (parts.has(address)) continue;
      const layer = layers.get(address);
      parts.set(
        address,
        layer ? membersOfLayer(layer, codeEnd) : membersOfField(piece, bytesOfSet(users, codeEnd)),
      );
    }
  }
  return [...parts.values()];
}

/** The key of a leaf that was read whole, as a part of its own. */
export function leafKey({ key }: Leaf): string {
  return `leaf ${key}`;
}

/** Undefined unless the leaf, or every piece of it, is held. */
export function flattenLeaf(leaf: Leaf, held: Held): FlatLeaf | undefined {
  const whole = held.get(leafKey(leaf));
  if (whole) return { type: "leaf", bitmaps: [[whole.id, 0, 0]], postings: [] };
  let isHeld = !leaf.events && !leaf.given;
  const partOf = (piece: Address): number => {
    const part = held.get(membersKey(piece));
    isHeld &&= part !== undefined;
    return part?.id ?? 0;
  };
  const flat: FlatLeaf = {
    type: "leaf",
    bitmaps: leaf.bitmaps.map((piece) => [partOf(piece), piece.low, piece.high]),
    postings: leaf.postings.map((piece) => [partOf(piece), piece.low, piece.first, piece.last]),
  };
  return isHeld ? flat : undefined;
}

/**
 * `positions` says where each of the given sets is among the evaluation's. The threads keep the members of the
 * `reused` sets for a while. Undefined if a leaf is not held.
 */
export function flatten(
  sets: readonly SetNode[],
  held: Held,
  reused: readonly SetNode[] = [],
): { evaluation: Pick<Evaluation, "sets" | "recent">; positions: number[] } | undefined {
  const order = inDependencyOrder(sets);
  const positions = new Map(order.map((set, position) => [set, position]));
  const positionOf = (set: SetNode): number => positions.get(set) ?? -1;
  const flat: FlatSet[] = [];
  for (const set of order) {
    if (set.type === "leaf") {
      const leaf = flattenLeaf(set, held);
      if (!leaf) return undefined;
      flat.push(leaf);
      continue;
    }
    flat.push({ type: set.type, children: set.children.map(positionOf) });
  }
  const recent = new Map(
    reused.filter((set) => positions.has(set)).map((set) => [positionOf(set), set.key]),
  );
  return { evaluation: { sets: flat, recent }, positions: sets.map(positionOf) };
}
