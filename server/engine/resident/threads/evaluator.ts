// Works sets out one bucket at a time, so that what it builds on the way stays in the processor's cache.
import { groupBy } from "es-toolkit";
import { type Bitmap, RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import type { EditedSets } from "./edited";
import type { Evaluation, FlatLeaf, FlatSet } from "./messages";
import type { Share } from "./share";

const NOBODY: Bitmap = new RoaringBitmap32();
/** Below this share of a bucket, looking users up in each term of a union beats building the union. */
const FEW_SHARE = 1 / 8;

/** A leaf's stored bitmaps and the codes that its postings give, each by bucket. */
interface Pieces {
  readonly bitmaps: readonly ReadonlyMap<number, Bitmap>[];
  readonly codes: ReadonlyMap<number, number[]>;
}

/** A bin of postings, and a flag for each step from its first ordinal that a leaf wants. */
interface WantedBin {
  readonly part: number;
  readonly low: number;
  readonly steps: Uint8Array;
}

/** So that a bin is read once, however many of its values a rule lists. */
function gatherBins({ postings }: FlatLeaf): WantedBin[] {
  return Object.values(groupBy(postings, ([part, low]) => `${part} ${low}`)).map((pieces) => {
    const [[part, low]] = pieces as [FlatLeaf["postings"][number]];
    const highest = pieces.reduce((most, [, , , last]) => Math.max(most, last), low);
    const steps = new Uint8Array(highest - low + 1);
    for (const [, , first, last] of pieces) steps.fill(1, first - low, last - low + 1);
    return { part, low, steps };
  });
}

function findPieces(share: Share, leaf: FlatLeaf, shift: number): Pieces {
  const codes = new Map<number, number[]>();
  let bucket = -1;
  let list: number[] = [];
  for (const { part, low, steps: wanted } of gatherBins(leaf)) {
    for (const { steps, codes: stored } of share.postings(part, low)) {
      for (let index = 0; index < steps.length; index++) {
        const step = steps[index] as number;
        if (step >= wanted.length || wanted[step] === 0) continue;
        const code = stored[index] as number;
        if (code >>> shift !== bucket) {
          bucket = code >>> shift;
          list = codes.get(bucket) ?? [];
          codes.set(bucket, list);
        }
        list.push(code);
      }
    }
  }
  return { bitmaps: leaf.bitmaps.flatMap((piece) => share.bitmaps(...piece) ?? []), codes };
}

export class Evaluator {
  private readonly sets: readonly FlatSet[];
  private readonly pieces: (Pieces | undefined)[] = [];
  /** How many sets and questions read each set. */
  private readonly uses: number[];
  private bucket = 0;
  private known: (Bitmap | undefined)[] = [];
  private readonly built = new Set<Bitmap>();

  constructor(
    private readonly share: Share,
    private readonly edited: EditedSets,
    private readonly evaluation: Evaluation,
    asked: readonly number[],
  ) {
    this.sets = evaluation.sets;
    this.uses = this.sets.map(() => 0);
    const read = this.sets.flatMap((set) => (set.type === "leaf" ? [] : set.children));
    for (const position of [...read, ...new Set(asked)]) (this.uses[position] as number)++;
  }

  /** `work` may ask for sets in the bucket. Their bitmaps last only until it returns. */
  inBucket(bucket: number, work: () => void): void {
    this.bucket = bucket;
    try {
      work();
      for (const [position, key] of this.evaluation.edited ?? []) {
        const members = this.known[position];
        if (members && this.built.delete(members)) this.edited.keep(key, bucket, members);
      }
    } finally {
      for (const bitmap of this.built) bitmap.clear();
      this.built.clear();
      this.known = [];
    }
  }

  /** The bitmap may be a stored one, so it must not be changed. */
  members(position: number): Bitmap {
    const key = this.evaluation.edited?.get(position);
    this.known[position] ??= (key && this.edited.find(key, this.bucket)) || this.build(position);
    return this.known[position];
  }

  private build(position: number): Bitmap {
    const set = this.sets[position] as FlatSet;
    if (set.type === "leaf" || set.type === "or") return this.unite(this.termsOfUnion(position));
    const [first = 0, second = 0, ...others] = set.children;
    const members = this.members(first);
    switch (set.type) {
      case "and":
        return [second, ...others].reduce((kept, child) => this.among(kept, child), members);
      case "xor":
        return this.temporary(RoaringBitmap32.xor(members, this.members(second)));
      case "except":
        return this.without(members, second);
    }
  }

  /**
   * Those of `users` who are in the set. A set that nothing else reads is never built for everyone: `users` is put
   * through its operations instead, which costs little once few are left.
   */
  private among(users: Bitmap, position: number): Bitmap {
    if (users.isEmpty) return NOBODY;
    const set = this.sets[position] as FlatSet;
    if (this.uses[position] === 1 && set.type === "and") {
      return set.children.reduce((kept, child) => this.among(kept, child), users);
    }
    if (this.uses[position] === 1 && set.type === "except") {
      const [kept = 0, removed = 0] = set.children;
      return this.without(this.among(users, kept), removed);
    }
    const terms = this.terms(position);
    const within = (members: Bitmap): Bitmap => this.temporary(RoaringBitmap32.and(users, members));
    const areFew = users.size * terms.length < 2 ** this.evaluation.shift * FEW_SHARE;
    return areFew ? this.unite(terms.map(within)) : within(this.unite(terms));
  }

  private without(users: Bitmap, position: number): Bitmap {
    if (users.isEmpty) return NOBODY;
    const [first, ...others] = this.terms(position);
    if (!first) return users;
    const kept = this.temporary(RoaringBitmap32.andNot(users, first));
    for (const removed of others) kept.andNotInPlace(removed);
    return kept;
  }

  /** Bitmaps whose union is the set, so that a union which nothing else reads need not be built. */
  private terms(position: number): Bitmap[] {
    const { type } = this.sets[position] as FlatSet;
    const isUnion = this.uses[position] === 1 && (type === "leaf" || type === "or");
    const terms = isUnion ? this.termsOfUnion(position) : [this.members(position)];
    return terms.filter((bitmap) => bitmap !== NOBODY);
  }

  private termsOfUnion(position: number): Bitmap[] {
    const set = this.sets[position] as FlatSet;
    if (set.type === "leaf") return this.piecesInBucket(position, set);
    return set.children.flatMap((child) => this.terms(child));
  }

  private piecesInBucket(position: number, leaf: FlatLeaf): Bitmap[] {
    this.pieces[position] ??= findPieces(this.share, leaf, this.evaluation.shift);
    const { bitmaps, codes } = this.pieces[position];
    const found = bitmaps.flatMap((buckets) => buckets.get(this.bucket) ?? []);
    const listed = codes.get(this.bucket);
    if (listed) found.push(this.temporary(new RoaringBitmap32(new Uint32Array(listed).sort())));
    return found;
  }

  private unite(bitmaps: readonly Bitmap[]): Bitmap {
    const filled = bitmaps.filter((bitmap) => bitmap !== NOBODY);
    if (filled.length < 2) return filled[0] ?? NOBODY;
    return this.temporary(RoaringBitmap32.orMany(filled));
  }

  private temporary(bitmap: Bitmap): Bitmap {
    this.built.add(bitmap);
    return bitmap;
  }
}
