import { hash } from "node:crypto";
import { sumBy } from "es-toolkit";
import type { Everyone, StoredSet } from "#kernel/catalog/catalog";
import type { CodeRange } from "#platform/warehouse/buckets";
import type { Sql } from "#platform/warehouse/sql";
import type { GivenPiece } from "./given";

/** The stored bitmap of the ordinals `low` to `high`. */
export interface BitmapPiece {
  readonly allocation: number;
  readonly field: number;
  readonly low: number;
  readonly high: number;
}

/** The postings of the ordinals `first` to `last`, in the bin that starts at `low`. */
export interface PostingsPiece {
  readonly allocation: number;
  readonly field: number;
  readonly low: number;
  readonly first: number;
  readonly last: number;
}

/** The users whom a query finds among the events. Its key covers the state of the events that it reads. */
export interface EventPiece {
  readonly key: string;
  /** Set if it keeps no more than a counter for each user while it reads. */
  readonly isLight?: boolean;
  /** Yields each one's `code`, perhaps several times. */
  select(codes: CodeRange): Sql;
}

interface Identified {
  /** Equal keys mean equal members, for ever: a key covers the allocations that the set is read from. */
  readonly key: string;
  /** A rough size, used only to plan memory and order of work. */
  readonly users: number;
}

/** The union of some stored pieces, or one piece that is read from events or was worked out beforehand. */
export interface Leaf extends Identified {
  readonly type: "leaf";
  readonly bitmaps: readonly BitmapPiece[];
  readonly postings: readonly PostingsPiece[];
  readonly events?: EventPiece;
  readonly given?: { readonly piece: GivenPiece; select(codes: CodeRange): Sql };
}

export interface Operation extends Identified {
  readonly type: "and" | "or" | "xor" | "except";
  /** For `except`: the kept set, then the removed one. */
  readonly children: readonly SetNode[];
}

/** A rule with everything looked up, as both evaluators read it. Equal subtrees are one object. */
export type SetNode = Leaf | Operation;

function distinct<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item> {
  const entries = items.map((item) => [keyOf(item), item] as const);
  return new Map(entries.sort(([left], [right]) => (left < right ? -1 : Number(left > right))));
}

function isStored(set: SetNode): set is Leaf {
  return set.type === "leaf" && !set.events && !set.given;
}

export function bitmapKey({ allocation, field, low, high }: BitmapPiece): string {
  return `${allocation}.${field}.${low}.${high}`;
}

function postingsKey({ allocation, field, first, last }: PostingsPiece): string {
  return `${allocation}.${field}:${first}-${last}`;
}

/** Past this many pieces, naming and sorting them as texts would hold up the process. */
const MANY_PIECES = 2000;

/** As `distinctByName`, but with one name for them all. It is quickest for pieces that are in order already. */
function distinctByNumbers<Piece extends Pick<BitmapPiece, "allocation" | "field">>(
  pieces: readonly Piece[],
  from: (piece: Piece) => number,
  to: (piece: Piece) => number,
): { pieces: Piece[]; names: string[] } {
  const compare = (left: Piece, right: Piece): number =>
    left.allocation - right.allocation ||
    left.field - right.field ||
    from(left) - from(right) ||
    to(left) - to(right);
  const unique = pieces
    .toSorted(compare)
    .filter((piece, index, all) => index === 0 || compare(piece, all[index - 1] as Piece) !== 0);
  const numbers = new Uint32Array(4 * unique.length);
  for (const [index, piece] of unique.entries())
    numbers.set([piece.allocation, piece.field, from(piece), to(piece)], 4 * index);
  return { pieces: unique, names: [hash("sha256", numbers, "base64url")] };
}

function distinctByName<Piece>(
  pieces: readonly Piece[],
  nameOf: (piece: Piece) => string,
): { pieces: Piece[]; names: string[] } {
  const named = distinct(pieces, nameOf);
  return { pieces: [...named.values()], names: [...named.keys()] };
}

/**
 * Builds sets in normal form. What is stored may hold users who are not in everyone, such as the erased, so everyone
 * is simplified away only beside sets that are known to be part of it.
 */
export class SetBuilder {
  private readonly built = new Map<string, SetNode>();
  private readonly parts = new Set<SetNode>();
  private readonly allocation: number;
  private readonly hasShrunk: boolean;
  readonly nobody: Leaf;
  readonly everyone: Leaf;
  readonly erased: Leaf;
  /** The parts of merged users that another part stands for. */
  readonly absorbed: Leaf;
  /** All the parts of merged users. */
  readonly grouped: Leaf;

  constructor(everyone: Everyone) {
    this.allocation = everyone.allocation;
    this.hasShrunk = everyone.hasShrunk ?? false;
    this.nobody = this.asPart(this.leaf([], [], 0));
    this.everyone = this.asPart(this.stored(everyone));
    this.erased = everyone.erased ? this.stored(everyone.erased) : this.nobody;
    this.absorbed = everyone.merged ? this.stored(everyone.merged.absorbed) : this.nobody;
    this.grouped = everyone.merged ? this.stored(everyone.merged.parts) : this.nobody;
  }

  /** The code of every ID that stands for a user. */
  get named(): SetNode {
    return this.or([this.everyone, this.except(this.absorbed, this.erased)]);
  }

  /** Those whose rows are still stored, and count for nobody. */
  get gone(): SetNode {
    return this.or([this.erased, this.absorbed]);
  }

  /** Declares that the set is part of everyone. */
  asPart<Node extends SetNode>(set: Node): Node {
    this.parts.add(set);
    return set;
  }

  /**
   * A stored list, snapshot or arm, without the users who have been erased or rolled back since. `gained` are the
   * persons who have absorbed some of its members: see `readKept`.
   */
  kept(set: StoredSet, gained: SetNode): SetNode {
    if (!this.hasShrunk) return this.notErased(set);
    return this.asPart(this.and([this.or([this.stored(set), gained]), this.everyone]));
  }

  /** The users of a list as it is to be stored: an absorbed part stays itself, so that an undo leaves it the member. */
  known(set: StoredSet): SetNode {
    if (!this.hasShrunk) return this.notErased(set);
    return this.and([this.stored(set), this.named]);
  }

  /** Those of a stored set whom a rollback has removed, and who have not come again. */
  rolledBack(set: StoredSet): SetNode {
    if (!this.hasShrunk) return this.nobody;
    return this.except(this.except(this.stored(set), this.gone), this.everyone);
  }

  /** For the users of a layer that is about to be published. */
  notErased(set: StoredSet): SetNode {
    return this.asPart(this.except(this.stored(set), this.erased));
  }

  /** A stored set as it was written, erased users included. */
  stored({ allocation, users }: StoredSet): Leaf {
    return this.leaf([{ allocation, field: 0, low: 0, high: 0 }], [], users);
  }

  leaf(bitmaps: readonly BitmapPiece[], postings: readonly PostingsPiece[], users: number): Leaf {
    const areMany = bitmaps.length + postings.length > MANY_PIECES;
    const uniqueBitmaps = areMany
      ? distinctByNumbers(
          bitmaps,
          ({ low }) => low,
          ({ high }) => high,
        )
      : distinctByName(bitmaps, bitmapKey);
    const uniquePostings = areMany
      ? distinctByNumbers(
          postings,
          ({ first }) => first,
          ({ last }) => last,
        )
      : distinctByName(postings, postingsKey);
    return this.share({
      type: "leaf",
      key: this.keyOf("leaf", [...uniqueBitmaps.names, ...uniquePostings.names]),
      users,
      bitmaps: uniqueBitmaps.pieces,
      postings: uniquePostings.pieces,
    });
  }

  /** The erased have events until a purge, and absorbed parts for good, so both are taken out here. */
  fromEvents(events: EventPiece): SetNode {
    const key = this.keyOf("events", [events.key]);
    const { users } = this.everyone;
    const found = this.share({ type: "leaf", key, users, bitmaps: [], postings: [], events });
    return this.asPart(this.except(found, this.gone));
  }

  given(piece: GivenPiece): Leaf {
    if (piece.users === 0) return this.nobody;
    const key = this.keyOf("given", [piece.key]);
    const given = { piece, select: (codes: CodeRange) => piece.select(codes, this.allocation) };
    return this.share({ type: "leaf", key, users: piece.users, bitmaps: [], postings: [], given });
  }

  and(sets: readonly SetNode[]): SetNode {
    if (sets.includes(this.nobody)) return this.nobody;
    // Subtracting a set is cheaper than building its complement and intersecting with that.
    const removed = sets.flatMap((set) => this.complemented(set) ?? []);
    const kept = sets.filter((set) => set !== this.everyone && !this.complemented(set));
    if (kept.length < sets.length && !kept.some(this.isPart)) kept.push(this.everyone);
    const users = kept.reduce((fewest, set) => Math.min(fewest, set.users), this.everyone.users);
    return this.except(this.combine("and", kept, users) ?? this.everyone, this.or(removed));
  }

  or(sets: readonly SetNode[]): SetNode {
    const terms = sets.includes(this.everyone)
      ? [this.everyone, ...sets.filter((set) => !this.isPart(set))]
      : sets;
    const present = terms.filter((set) => set !== this.nobody);
    return this.combine("or", present, this.totalUsers(present)) ?? this.nobody;
  }

  /** A union whose leaves are read as one, for when none of them is needed on its own. */
  merge(sets: readonly SetNode[]): SetNode {
    if (sets.includes(this.everyone)) return this.or(sets);
    const leaves = sets.filter(isStored);
    const bitmaps = leaves.flatMap((leaf) => leaf.bitmaps);
    const postings = leaves.flatMap((leaf) => leaf.postings);
    const merged = this.leaf(bitmaps, postings, this.totalUsers(leaves));
    if (leaves.every(this.isPart)) this.asPart(merged);
    return this.or([merged, ...sets.filter((set) => !isStored(set))]);
  }

  xor(left: SetNode, right: SetNode): SetNode {
    if (left === right) return this.nobody;
    const present = [left, right].filter((set) => set !== this.nobody);
    return this.combine("xor", present, this.totalUsers(present)) ?? this.nobody;
  }

  except(kept: SetNode, removed: SetNode): SetNode {
    if (kept === this.nobody || removed === this.nobody) return kept;
    if (kept === removed || (removed === this.everyone && this.isPart(kept))) return this.nobody;
    const key = this.keyOf("except", [kept.key, removed.key]);
    const set = this.share({ type: "except", key, users: kept.users, children: [kept, removed] });
    return this.isPart(kept) ? this.asPart(set) : set;
  }

  not(set: SetNode): SetNode {
    const inner = this.complemented(set);
    return inner && this.isPart(inner) ? inner : this.except(this.everyone, set);
  }

  private readonly isPart = (set: SetNode): boolean => this.parts.has(set);

  private complemented(set: SetNode): SetNode | undefined {
    return set.type === "except" && set.children[0] === this.everyone ? set.children[1] : undefined;
  }

  private combine(
    type: Operation["type"],
    sets: readonly SetNode[],
    users: number,
  ): SetNode | undefined {
    const children = distinct(sets, (set) => set.key);
    if (children.size < 2) return sets[0];
    const key = this.keyOf(type, [...children.keys()]);
    const set = this.share({ type, key, users, children: [...children.values()] });
    const isPart = type === "and" ? sets.some(this.isPart) : sets.every(this.isPart);
    return isPart ? this.asPart(set) : set;
  }

  private totalUsers(sets: readonly SetNode[]): number {
    return Math.min(
      this.everyone.users,
      sumBy(sets, (set) => set.users),
    );
  }

  private keyOf(type: string, parts: readonly string[]): string {
    return hash("sha256", `${type} ${parts.join(" ")}`, "base64url").slice(0, 27);
  }

  private share<Node extends SetNode>(node: Node): Node {
    if (!this.built.has(node.key)) this.built.set(node.key, node);
    return this.built.get(node.key) as Node;
  }
}

/** A count asks several times about one list, and the largest rule has a hundred thousand nodes. */
const knownOrders = new WeakMap<readonly SetNode[], readonly SetNode[]>();

/** Each node once, children before their parents. The list of roots must not change afterwards. */
export function inDependencyOrder(roots: readonly SetNode[]): readonly SetNode[] {
  const known = knownOrders.get(roots);
  if (known) return known;
  const ordered = new Set<SetNode>();
  const visit = (node: SetNode): void => {
    if (ordered.has(node)) return;
    if (node.type !== "leaf") node.children.forEach(visit);
    ordered.add(node);
  };
  roots.forEach(visit);
  const order = [...ordered];
  knownOrders.set(roots, order);
  return order;
}
