// Evaluates sets as Roaring bitmaps in memory. It runs in a worker thread.
import { LRUCache } from "lru-cache";
import type { Operation } from "../../rules/sets";
import { type Bitmap, RoaringBitmap32, readStates } from "./states";

/** A set, with its children by key. */
export type FlatNode =
  | { readonly type: "leaf" }
  | { readonly type: Operation["type"]; readonly children: readonly string[] };

/** RowBinary from the engine: for each bucket, one bitmap state per key. */
export interface Supplied {
  readonly keys: readonly string[];
  readonly rows: readonly Uint8Array[];
}

export interface CountRequest {
  readonly nodes: ReadonlyMap<string, FlatNode>;
  readonly outputs: readonly string[];
  readonly supplied?: readonly Supplied[];
}

export type CountReply = { readonly counts: number[] } | { readonly missing: string[] };

const MOST_SIBLINGS = 8;

function groupKey(type: string, keys: readonly string[]): string {
  return `${type} ${keys.join(" ")}`;
}

const COMBINE = {
  and: RoaringBitmap32.and,
  or: RoaringBitmap32.or,
  xor: RoaringBitmap32.xor,
  except: RoaringBitmap32.andNot,
} as const;

const COUNT: Record<Operation["type"], (left: Bitmap, right: Bitmap) => number> = {
  and: (left, right) => left.andCardinality(right),
  or: (left, right) => left.orCardinality(right),
  xor: (left, right) => left.xorCardinality(right),
  except: (left, right) => left.andNotCardinality(right),
};

function readSupplied({ keys, rows }: Supplied): [string, Bitmap][] {
  const entries = keys.map((key): [string, Bitmap] => [key, new RoaringBitmap32()]);
  const bitmaps = entries.map(([, bitmap]) => bitmap);
  for (const bytes of rows)
    readStates(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), bitmaps);
  return entries;
}

export class RoaringEvaluator {
  private readonly cache: LRUCache<string, Bitmap>;
  private readonly sizes = new LRUCache<string, number>({ max: 50_000 });
  /** The bitmaps of the request in hand, which eviction must not take away. */
  private readonly held = new Map<string, Bitmap>();
  /** Native memory is invisible to the garbage collector, so it is freed by hand once nothing holds it. */
  private readonly released = new Set<Bitmap>();
  private nodes: CountRequest["nodes"] = new Map();

  constructor(capacityBytes: number) {
    this.cache = new LRUCache({
      maxSize: capacityBytes,
      sizeCalculation: (bitmap) => bitmap.getSerializationSizeInBytes(true) + 200,
      dispose: (bitmap) => this.released.add(bitmap),
    });
  }

  count({ nodes, outputs, supplied = [] }: CountRequest): CountReply {
    return this.withNodes(nodes, () => {
      const fetched = new Map(supplied.flatMap(readSupplied));
      const missing = new Set<string>();
      const visited = new Set(fetched.keys());
      for (const key of outputs) this.findMissing(key, visited, missing);
      for (const [key, bitmap] of fetched) this.keep(key, bitmap);
      if (missing.size > 0) return { missing: [...missing] };

      // A set that no other is built from is only counted, never built.
      const isOperand = new Set(
        [...nodes.values()].flatMap((node) => (node.type === "leaf" ? [] : node.children)),
      );
      return { counts: outputs.map((key) => this.sizeOf(key, isOperand.has(key))) };
    });
  }

  /**
   * Steps for idle moments: each combines all children of an operator but one. Whichever child is
   * edited next, the new count is then a single pass over two bitmaps.
   */
  *preparations(nodes: CountRequest["nodes"]): Generator<void> {
    for (const node of nodes.values()) {
      if (node.type === "leaf" || node.children.length < 3 || node.children.length > MOST_SIBLINGS)
        continue;
      for (const edited of node.children) {
        const others = node.children.filter((key) => key !== edited);
        if (!others.every((key) => this.cache.has(key))) continue;
        yield this.withNodes(nodes, () => void this.group(node.type, others));
      }
    }
  }

  free(): void {
    this.withNodes(new Map(), () => this.cache.clear());
  }

  private withNodes<Result>(nodes: CountRequest["nodes"], work: () => Result): Result {
    this.nodes = nodes;
    try {
      return work();
    } finally {
      this.held.clear();
      for (const bitmap of this.released) bitmap.clear();
      this.released.clear();
    }
  }

  private find(key: string): Bitmap | undefined {
    const bitmap = this.held.get(key) ?? this.cache.get(key);
    if (bitmap) this.held.set(key, bitmap);
    return bitmap;
  }

  private keep(key: string, bitmap: Bitmap): Bitmap {
    this.held.set(key, bitmap);
    if (!this.cache.set(key, bitmap).has(key)) this.released.add(bitmap);
    return bitmap;
  }

  private findMissing(key: string, visited: Set<string>, missing: Set<string>): void {
    if (visited.has(key) || this.find(key)) return;
    visited.add(key);
    const node = this.nodes.get(key);
    if (!node || node.type === "leaf") missing.add(key);
    else for (const child of node.children) this.findMissing(child, visited, missing);
  }

  private operation(key: string): Exclude<FlatNode, { type: "leaf" }> {
    const node = this.nodes.get(key);
    if (!node || node.type === "leaf") throw new Error("A leaf was not supplied");
    return node;
  }

  private bitmapOf(key: string): Bitmap {
    const found = this.find(key);
    if (found) return found;
    const { type, children } = this.operation(key);
    return this.keep(key, COMBINE[type](...this.operands(type, children)));
  }

  private sizeOf(key: string, isOperand: boolean): number {
    const known = this.sizes.get(key) ?? this.find(key)?.size;
    if (known !== undefined) return known;
    const { type, children } = this.operation(key);
    const size = isOperand
      ? this.bitmapOf(key).size
      : COUNT[type](...this.operands(type, children));
    this.sizes.set(key, size);
    return size;
  }

  /** Two bitmaps whose combination is that of all the children. */
  private operands(type: Operation["type"], children: readonly string[]): [Bitmap, Bitmap] {
    const without = (key: string): string[] => children.filter((other) => other !== key);
    let last = children[1];
    if (children.length > 2) {
      const prepared =
        children.length <= MOST_SIBLINGS &&
        children.find((key) => this.find(groupKey(type, without(key))));
      last = prepared || this.bySize(children).at(-1);
    }
    return [
      this.group(type, children.length > 2 ? without(last ?? "") : children.slice(0, 1)),
      this.bitmapOf(last ?? ""),
    ];
  }

  private bySize(keys: readonly string[]): string[] {
    const sizes = new Map(keys.map((key) => [key, this.bitmapOf(key).size]));
    return keys.toSorted((left, right) => (sizes.get(left) ?? 0) - (sizes.get(right) ?? 0));
  }

  /** The intersection or union of some children. Small ones go first, which keeps an intersection small. */
  private group(type: Operation["type"], keys: readonly string[]): Bitmap {
    if (keys.length === 1) return this.bitmapOf(keys[0] ?? "");
    const found = this.find(groupKey(type, keys));
    if (found) return found;
    const [first, second, ...rest] = this.bySize(keys).map((key) => this.bitmapOf(key)) as [
      Bitmap,
      Bitmap,
      ...Bitmap[],
    ];
    const combined = COMBINE[type](first, second);
    for (const bitmap of rest) {
      if (type === "and") combined.andInPlace(bitmap);
      else combined.orInPlace(bitmap);
    }
    return this.keep(groupKey(type, keys), combined);
  }
}
