// Whether one user is in a set. It reads the same normalised rule as a count does, so the two agree.
import {
  type BitmapPiece,
  bitmapKey,
  inDependencyOrder,
  type Leaf,
  type SetNode,
} from "#engine/rules/sets";
import type { StatementOptions } from "#platform/warehouse/shard";
import { among, sql, tuple, unionAll } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import type { Cells } from "./rows";

/** The keys of the bitmaps that hold the user. Only the user's bucket is read. */
async function probeBitmaps(
  warehouse: Warehouse,
  code: number,
  pieces: readonly BitmapPiece[],
  options: StatementOptions,
): Promise<Set<string>> {
  if (pieces.length === 0) return new Set();
  const addresses = [...new Map(pieces.map((piece) => [bitmapKey(piece), piece])).values()].map(
    ({ allocation, field, low, high }) => tuple(allocation, field, low, high),
  );
  const rows = await warehouse.rowsOfEveryShard<BitmapPiece>(
    sql`SELECT version AS allocation, field, low, high FROM bitmaps
      WHERE (version, field, low, high) IN ${among("Tuple(UInt32, UInt32, UInt32, UInt32)", addresses)}
        AND bucket = ${code >>> warehouse.buckets.shift} AND bitmapContains(members, ${code})`,
    options,
  );
  return new Set(rows.map(bitmapKey));
}

/** The leaves read from events that hold the user. Only the user's own events are read. */
async function probeEvents(
  warehouse: Warehouse,
  code: number,
  sets: readonly SetNode[],
  options: StatementOptions,
): Promise<Set<SetNode>> {
  const selects = sets.flatMap((set, place) =>
    set.type === "leaf" && set.events
      ? sql`SELECT DISTINCT ${place} AS place FROM (${set.events.select({ from: code, to: code + 1 })})`
      : [],
  );
  if (selects.length === 0) return new Set();
  const rows = await warehouse.rowsOfEveryShard<{ place: number }>(unionAll(selects), options);
  return new Set(rows.flatMap(({ place }) => sets[place] ?? []));
}

/**
 * The sets, among the roots and all below them, that hold the user. A piece of a tag is a range of
 * ordinals, which the user's own ordinals settle, so a thousand audiences read no more than one does.
 */
export async function setsHolding(
  warehouse: Warehouse,
  code: number,
  ordinals: Cells<number>,
  roots: readonly SetNode[],
  options: StatementOptions,
): Promise<Set<SetNode>> {
  const sets = inDependencyOrder(roots);
  const stored = sets
    .flatMap((set) => (set.type === "leaf" ? set.bitmaps : []))
    .filter((piece) => !ordinals.in(piece));
  const [probed, holding] = await Promise.all([
    probeBitmaps(warehouse, code, stored, options),
    probeEvents(warehouse, code, sets, options),
  ]);

  function hasOrdinal(
    layer: { allocation: number; field: number },
    from: number,
    to: number,
  ): boolean {
    const own = ordinals.in(layer);
    if (!own) throw new Error("The rule reads a layer that the catalog does not list");
    return own.some((ordinal) => ordinal >= from && ordinal <= to);
  }
  const inLeaf = ({ bitmaps, postings, given }: Leaf): boolean =>
    given?.piece.has(code) ||
    bitmaps.some((piece) =>
      ordinals.in(piece) ? hasOrdinal(piece, piece.low, piece.high) : probed.has(bitmapKey(piece)),
    ) ||
    postings.some((piece) => hasOrdinal(piece, piece.first, piece.last));

  function holds(set: SetNode): boolean {
    if (set.type === "leaf") return inLeaf(set);
    const children = set.children.map((child) => holding.has(child));
    switch (set.type) {
      case "and":
        return !children.includes(false);
      case "or":
        return children.includes(true);
      case "xor":
        return children[0] !== children[1];
      case "except":
        return children[0] === true && children[1] === false;
    }
  }
  for (const set of sets) if (holds(set)) holding.add(set);
  return holding;
}
