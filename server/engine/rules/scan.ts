import { sumBy } from "es-toolkit";
import { addressOf } from "#kernel/catalog/layout";
import { atOnce, inTurns, type Steps } from "#platform/runtime/turns";
import type { Buckets, CodeRange } from "#platform/warehouse/buckets";
import {
  among,
  array,
  deferred,
  join,
  raw,
  type Sql,
  sql,
  tuple,
  unionAll,
} from "#platform/warehouse/sql";
import { type BitmapPiece, bitmapKey, type Leaf, type PostingsPiece } from "./sets";

/** The scan of more stored pieces than this is written in turns. */
const MANY_PIECES = 2000;

/**
 * Several leaves may want the same stored row. A part is all the rows that the same leaves want,
 * so each row is read once and carries one small number, and no value appears in the statement.
 */
class Parts {
  private readonly numbers = new Map<string, number>();
  readonly ofLeaf: number[][];

  constructor(leaves: number) {
    this.ofLeaf = Array.from({ length: leaves }, () => []);
  }

  /** Part 0 is for rows that no leaf wants. */
  wantedBy(leaves: readonly number[]): number {
    if (leaves.length === 0) return 0;
    const key = leaves.join();
    let part = this.numbers.get(key);
    if (part === undefined) {
      part = this.numbers.size + 1;
      this.numbers.set(key, part);
      for (const leaf of leaves) this.ofLeaf[leaf]?.push(part);
    }
    return part;
  }
}

function* readBitmaps(
  leaves: readonly Leaf[],
  parts: Parts,
  buckets: Buckets,
  codes: CodeRange,
): Steps<Sql> {
  const wanted = new Map<string, { piece: BitmapPiece; leaves: number[] }>();
  for (const [index, leaf] of leaves.entries()) {
    yield;
    for (const piece of leaf.bitmaps) {
      const entry = wanted.get(bitmapKey(piece)) ?? { piece, leaves: [] };
      entry.leaves.push(index);
      wanted.set(bitmapKey(piece), entry);
    }
  }
  const entries = [...wanted.values()];
  const addresses = entries.map(({ piece }) =>
    tuple(piece.allocation, piece.field, piece.low, piece.high),
  );
  const names = array("String", [...wanted.keys()]);
  yield;
  const numbers = array(
    "UInt32",
    entries.map((entry) => parts.wantedBy(entry.leaves)),
  );
  return sql`    SELECT bucket, members,
      transform(concat(version, '.', field, '.', low, '.', high), ${names}, ${numbers}, 0) AS part
    FROM bitmaps
    WHERE (version, field, low, high) IN ${among("Tuple(UInt32, UInt32, UInt32, UInt32)", addresses)}
      AND bucket >= ${codes.from / buckets.size} AND bucket < ${codes.to / buckets.size}`;
}

const ORDINALS_PER_LAYER = 2 ** 32;

/** Lays the layers' ordinals end to end on one line, and cuts it wherever the wanting leaves change. */
function* cutIntoParts(
  wanted: readonly { piece: PostingsPiece; leaf: number }[],
  positionOf: (piece: PostingsPiece, ordinal: number) => number,
  parts: Parts,
): Steps<Map<number, number>> {
  const changes: { position: number; leaf: number; step: number }[] = [];
  for (const { piece, leaf } of wanted) {
    yield;
    changes.push(
      { position: positionOf(piece, piece.first), leaf, step: 1 },
      { position: positionOf(piece, piece.last + 1), leaf, step: -1 },
    );
  }
  changes.sort((left, right) => left.position - right.position);
  const partFrom = new Map([[0, 0]]);
  const open = new Map<number, number>();
  for (const [index, { position, leaf, step }] of changes.entries()) {
    yield;
    const pieces = (open.get(leaf) ?? 0) + step;
    if (pieces === 0) open.delete(leaf);
    else open.set(leaf, pieces);
    if (changes[index + 1]?.position !== position) {
      partFrom.set(position, parts.wantedBy([...open.keys()].sort((left, right) => left - right)));
    }
  }
  return partFrom;
}

function* readPostings(
  leaves: readonly Leaf[],
  parts: Parts,
  buckets: Buckets,
  codes: CodeRange,
): Steps<Sql[]> {
  const wanted: { piece: PostingsPiece; leaf: number }[] = [];
  const bins = new Map<string, PostingsPiece>();
  for (const [leaf, { postings }] of leaves.entries()) {
    for (const piece of postings) {
      yield;
      wanted.push({ piece, leaf });
      bins.set(`${addressOf(piece)} ${piece.low}`, piece);
    }
  }
  if (wanted.length === 0) return [];

  const layers = [...new Set([...bins.values()].map(addressOf))];
  const offsets = new Map(layers.map((layer, index) => [layer, index * ORDINALS_PER_LAYER]));
  const partFrom = yield* cutIntoParts(
    wanted,
    (piece, ordinal) => (offsets.get(addressOf(piece)) ?? 0) + ordinal,
    parts,
  );

  const addresses = [...bins.values()].map(({ allocation, field, low }) =>
    tuple(allocation, field, low),
  );
  const offset = sql`transform(toUInt64(version) * 65536 + field, ${array("UInt64", layers)}, ${array("UInt64", [...offsets.values()])}, 0)`;
  const cuts = array("UInt64", [...partFrom.keys()]);
  yield;
  return [
    sql`    SELECT ${buckets.ofCode} AS bucket, bitmapBuild(groupArray(code)) AS members,
      transform(roundDown(start + ordinal, ${cuts}), ${cuts}, ${array("UInt32", [...partFrom.values()])}, 0) AS part
    FROM (
      SELECT ${offset} AS start, ordinals, codes FROM postings
      WHERE (version, field, low) IN ${among("Tuple(UInt32, UInt32, UInt32)", addresses)}
        AND last >= ${codes.from} AND first < ${codes.to}
    )
    ARRAY JOIN ordinals AS ordinal, codes AS code
    WHERE code >= ${codes.from} AND code < ${codes.to} AND part != 0
    GROUP BY bucket, part`,
  ];
}

function readEvents(
  leaves: readonly Leaf[],
  parts: Parts,
  buckets: Buckets,
  codes: CodeRange,
): Sql[] {
  return leaves.flatMap(({ events }, leaf) =>
    events
      ? sql`    SELECT ${buckets.ofCode} AS bucket, groupBitmapState(code) AS members, ${parts.wantedBy([leaf])} AS part
    FROM (${events.select(codes)}) GROUP BY bucket`
      : [],
  );
}

function readGiven(leaves: readonly Leaf[], parts: Parts, codes: CodeRange): Sql[] {
  return leaves.flatMap(({ given }, leaf) =>
    given
      ? sql`    SELECT bucket, members, ${parts.wantedBy([leaf])} AS part FROM (${given.select(codes)})`
      : [],
  );
}

/** The stored `rows` of the leaves, as `bucket`, `members` and `part`, and the parts that make up each leaf. */
export function* scanParts(
  leaves: readonly Leaf[],
  buckets: Buckets,
  codes: CodeRange,
): Steps<{ rows: Sql; partsOfLeaf: readonly number[][] }> {
  const parts = new Parts(leaves.length);
  const rows = unionAll([
    yield* readBitmaps(leaves, parts, buckets, codes),
    ...(yield* readPostings(leaves, parts, buckets, codes)),
    ...readEvents(leaves, parts, buckets, codes),
    ...readGiven(leaves, parts, codes),
  ]);
  return { rows, partsOfLeaf: parts.ofLeaf };
}

function* selectLeaves(
  leaves: readonly Leaf[],
  nameOf: (leaf: Leaf) => Sql,
  buckets: Buckets,
  codes: CodeRange,
): Steps<Sql> {
  const { rows, partsOfLeaf } = yield* scanParts(leaves, buckets, codes);
  const columns = leaves.map((leaf, index) => {
    const own = partsOfLeaf[index] ?? [];
    const test = own.length > 1 ? `part IN (${own.join(", ")})` : `part = ${own[0] ?? 0}`;
    return sql`groupBitmapMergeStateIf(members, ${raw(test)}) AS ${nameOf(leaf)}`;
  });
  return sql`  SELECT bucket,
    ${join(columns, ",\n    ")}
  FROM (
${rows}
  )
  GROUP BY bucket`;
}

/** The one scan of a statement: a row per bucket, with each leaf's bitmap under the name given for it. */
export function scanLeaves(
  leaves: readonly Leaf[],
  nameOf: (leaf: Leaf) => Sql,
  buckets: Buckets,
  codes: CodeRange,
): Sql {
  const steps = (): Steps<Sql> => selectLeaves(leaves, nameOf, buckets, codes);
  const pieces = sumBy(leaves, ({ bitmaps, postings }) => bitmaps.length + postings.length);
  return pieces > MANY_PIECES ? deferred(() => inTurns(steps())) : atOnce(steps());
}
