// Works sets out one bucket at a time, so that what it builds on the way stays in the processor's cache.
import { sumBy } from "es-toolkit";
import { type Bitmap, RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import type { Evaluation, FlatLeaf, FlatSet } from "./messages";
import { findPostings } from "./postings";
import type { RecentSets } from "./recent";
import type { Share } from "./share";
import { unite } from "./unite";

const NOBODY: Bitmap = new RoaringBitmap32();
/** Below this share of a bucket, looking users up in each term of a union beats building the union. */
const FEW_SHARE = 1 / 8;

/** A leaf's stored bitmaps and the codes that its postings give, each by bucket. */
interface Pieces {
  readonly bitmaps: readonly ReadonlyMap<number, Bitmap>[];
  readonly codes: readonly Uint32Array[];
}

interface BucketPieces {
  readonly stored: Bitmap[];
  readonly listed: Uint32Array | undefined;
}

function bytesOfPieces({ stored, listed }: BucketPieces): number {
  return (
    sumBy(stored, (bitmap) => bitmap.getSerializationSizeInBytes(true)) + (listed?.byteLength ?? 0)
  );
}

export class Evaluator {
  private readonly sets: readonly FlatSet[];
  private readonly pieces: (Pieces | undefined)[] = [];
  /** How many sets and questions read each set. */
  private readonly uses: number[];
  private readonly weights: (number | undefined)[] = [];
  private readonly orders: (readonly number[] | undefined)[] = [];
  private bucket = 0;
  private known: (Bitmap | undefined)[] = [];
  private readonly built = new Set<Bitmap>();
  /** Those of `built` that only the operation in hand will read, so that it may change them. */
  private readonly spare = new Set<Bitmap>();

  constructor(
    private readonly share: Share,
    private readonly recent: RecentSets,
    private readonly evaluation: Evaluation,
    asked: readonly number[],
  ) {
    this.sets = evaluation.sets;
    this.uses = this.sets.map(() => 0);
    const read = this.sets.flatMap((set) => (set.type === "leaf" ? [] : set.children));
    const wanted = new Set([...asked, ...(evaluation.recent?.keys() ?? [])]);
    for (const position of [...read, ...wanted]) (this.uses[position] as number)++;
  }

  /** `work` may ask for sets in the bucket. Their bitmaps last only until it returns. */
  inBucket(bucket: number, work: () => void): void {
    this.bucket = bucket;
    try {
      work();
      for (const [position, key] of this.evaluation.recent ?? []) {
        const members = this.known[position];
        if (members && this.built.delete(members)) this.recent.keep(key, bucket, members);
      }
    } finally {
      for (const bitmap of this.built) bitmap.clear();
      this.built.clear();
      this.spare.clear();
      this.known = [];
    }
  }

  /** The bitmap may be a stored one, so it must not be changed. */
  members(position: number): Bitmap {
    const key = this.evaluation.recent?.get(position);
    this.known[position] ??= (key && this.recent.find(key, this.bucket)) || this.build(position);
    // Others will read it too, so nobody may change it.
    this.spare.delete(this.known[position]);
    return this.known[position];
  }

  /** As `members`, for a set's only reader, who may change the bitmap if it is spare. */
  private take(position: number): Bitmap {
    return this.uses[position] === 1 ? this.build(position) : this.members(position);
  }

  private build(position: number): Bitmap {
    const set = this.sets[position] as FlatSet;
    if (set.type === "leaf" || set.type === "or") return this.unite(this.termsOfUnion(position));
    const [first = 0, second = 0, ...others] = this.operands(position);
    const members = this.take(first);
    switch (set.type) {
      case "and":
        return [second, ...others].reduce((kept, child) => this.among(kept, child), members);
      case "xor":
        return this.temporary(RoaringBitmap32.xor(members, this.members(second)));
      case "except":
        return this.without(members, second);
    }
  }

  /** An intersection goes from its lightest set up. Runs are light however many users they hold, and rule out much. */
  private operands(position: number): readonly number[] {
    const { type, children } = this.sets[position] as Exclude<FlatSet, FlatLeaf>;
    if (type !== "and") return children;
    this.orders[position] ??= children.toSorted(
      (left, right) => this.weight(left) - this.weight(right),
    );
    return this.orders[position];
  }

  /** The bytes that a set reads in the first bucket where it is needed, which stands for the others. */
  private weight(position: number): number {
    const set = this.sets[position] as FlatSet;
    this.weights[position] ??=
      set.type === "leaf"
        ? bytesOfPieces(this.findPieces(position, set))
        : sumBy(set.children, (child) => this.weight(child));
    return this.weights[position];
  }

  /**
   * Those of `users` who are in the set. A set that nothing else reads is never built for everyone: `users` is put
   * through its operations instead, which costs little once few are left.
   */
  private among(users: Bitmap, position: number): Bitmap {
    if (users.isEmpty) return NOBODY;
    const set = this.sets[position] as FlatSet;
    if (this.uses[position] === 1 && set.type === "and") {
      return this.operands(position).reduce((kept, child) => this.among(kept, child), users);
    }
    if (this.uses[position] === 1 && set.type === "except") {
      const [kept = 0, removed = 0] = set.children;
      return this.without(this.among(users, kept), removed);
    }
    const terms = this.terms(position);
    const within = (members: Bitmap): Bitmap => this.temporary(RoaringBitmap32.and(users, members));
    const areFew =
      terms.length > 1 && users.size * terms.length < 2 ** this.evaluation.shift * FEW_SHARE;
    if (areFew) return this.unite(terms.map(within));
    const members = this.unite(terms);
    if (this.spare.has(members)) return members.andInPlace(users);
    return this.spare.has(users) ? users.andInPlace(members) : within(members);
  }

  private without(users: Bitmap, position: number): Bitmap {
    if (users.isEmpty) return NOBODY;
    const [first, ...others] = this.terms(position);
    if (!first) return users;
    const kept = this.spare.has(users)
      ? users.andNotInPlace(first)
      : this.temporary(RoaringBitmap32.andNot(users, first));
    for (const removed of others) kept.andNotInPlace(removed);
    return kept;
  }

  /** Bitmaps whose union is the set, so that a union which nothing else reads need not be built. */
  private terms(position: number): Bitmap[] {
    const { type } = this.sets[position] as FlatSet;
    const isUnion = this.uses[position] === 1 && (type === "leaf" || type === "or");
    const terms = isUnion ? this.termsOfUnion(position) : [this.take(position)];
    return terms.filter((bitmap) => bitmap !== NOBODY);
  }

  private termsOfUnion(position: number): Bitmap[] {
    const set = this.sets[position] as FlatSet;
    if (set.type === "leaf") return this.termsOfLeaf(position, set);
    return set.children.flatMap((child) => this.terms(child));
  }

  private findPieces(position: number, leaf: FlatLeaf): BucketPieces {
    this.pieces[position] ??= {
      bitmaps: leaf.bitmaps.flatMap((piece) => this.share.bitmaps(...piece) ?? []),
      codes: findPostings(this.share, leaf, this.evaluation),
    };
    const { bitmaps, codes } = this.pieces[position];
    const stored = bitmaps.flatMap((buckets) => buckets.get(this.bucket) ?? []);
    return { stored, listed: codes[this.bucket] };
  }

  private termsOfLeaf(position: number, leaf: FlatLeaf): Bitmap[] {
    const { stored, listed } = this.findPieces(position, leaf);
    return listed?.length ? [...stored, this.temporary(new RoaringBitmap32(listed))] : stored;
  }

  private unite(bitmaps: readonly Bitmap[]): Bitmap {
    const filled = bitmaps.filter((bitmap) => bitmap !== NOBODY);
    if (filled.length < 2) return filled[0] ?? NOBODY;
    return this.temporary(unite(filled, 2 ** this.evaluation.shift));
  }

  private temporary(bitmap: Bitmap): Bitmap {
    this.built.add(bitmap);
    this.spare.add(bitmap);
    return bitmap;
  }
}
