// The part that finds and names a layer's values: its rows of `tag_values`, which the main thread keeps.
import { scheduler } from "node:timers/promises";
import Big from "big.js";
import type { TagLayer } from "#kernel/catalog/catalog";
import { sql } from "#platform/warehouse/sql";
import type { LocatedValue } from "../rules/layers";
import type { Loading } from "./loading";
import { findAddresses } from "./members";
import { definePart, type Part } from "./parts";
import type { Residence, Source } from "./residence";
import { readLength } from "./rows";

const BYTES_PER_VALUE = 40;
const LARGEST_BUFFER = 2 ** 32;
const VALUES_PER_TURN = 100_000;

/** A record is the allocation, the field, the ordinal and the users, and then the text and the label. */
const ORDINAL_AT = 8;
const USERS_AT = 12;
const TEXT_AT = 16;

/**
 * The values of a layer without dimensions, as the bytes that the engine sent: millions of strings would weigh on the
 * garbage collector. A value's text is a choice's key, or else its number.
 */
export class LayerValues {
  private common = { least: 0, end: 0 };

  constructor(
    private readonly bytes: Buffer,
    /** By ordinal: how many users have the value in this layer. An ordinal that nobody has is not a value. */
    readonly users: Uint32Array,
    /** By ordinal: where its record starts. */
    private readonly starts: Uint32Array,
    /** The ordinals, in the order of their values. */
    readonly sorted: Uint32Array,
    readonly isOrdered: boolean,
  ) {}

  text(ordinal: number): string {
    const [length, start] = readLength(this.bytes, (this.starts[ordinal] ?? 0) + TEXT_AT);
    return this.bytes.toString("utf8", start, start + length);
  }

  label(ordinal: number): string {
    const [skipped, from] = readLength(this.bytes, (this.starts[ordinal] ?? 0) + TEXT_AT);
    const [length, start] = readLength(this.bytes, from + skipped);
    return this.bytes.toString("utf8", start, start + length);
  }

  find(text: string): LocatedValue | undefined {
    const compare = this.comparer(text);
    const ordinal = this.sorted[this.countBelow(compare)];
    if (ordinal === undefined || compare(ordinal) !== 0) return undefined;
    return { ordinal, users: this.users[ordinal] ?? 0 };
  }

  /** The ordinal of the first value that is not below `number`, or one past the last. */
  firstFrom(number: string): number {
    return this.sorted[this.countBelow(this.comparer(number))] ?? this.users.length;
  }

  /** The ordinal after the last that at least `least` users have. Rare choices come last, and most are rare. */
  endOfCommon(least: number): number {
    if (least <= 1) return this.users.length;
    if (this.common.least !== least) {
      let end = this.users.length;
      while (end > 1 && (this.users[end - 1] as number) < least) end--;
      this.common = { least, end };
    }
    return this.common.end;
  }

  /** Gives a negative number for an ordinal whose value comes before `text`. Keys are in the order of their bytes. */
  private comparer(text: string): (ordinal: number) => number {
    if (this.isOrdered) {
      const number = new Big(text);
      return (ordinal) => -number.cmp(this.text(ordinal));
    }
    const key = Buffer.from(text);
    return (ordinal) => {
      const [length, start] = readLength(this.bytes, (this.starts[ordinal] ?? 0) + TEXT_AT);
      for (let index = 0; index < length && index < key.length; index++) {
        const difference = (this.bytes[start + index] as number) - (key[index] as number);
        if (difference !== 0) return difference;
      }
      return length - key.length;
    };
  }

  private countBelow(compare: (ordinal: number) => number): number {
    let low = 0;
    let high = this.sorted.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (compare(this.sorted[middle] as number) < 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** Reads the layer's records from `from` on, and returns where they end. */
export async function indexValues(
  all: Buffer,
  from: number,
  { allocation, field, layout }: TagLayer,
): Promise<[LayerValues, end: number]> {
  const [users, starts, sorted] = [0, 0, 0].map(() => new Uint32Array(layout.values + 1)) as [
    Uint32Array,
    Uint32Array,
    Uint32Array,
  ];
  let count = 0;
  let end = from;
  while (
    end < all.length &&
    all.readUInt32LE(end) === allocation &&
    all.readUInt32LE(end + 4) === field
  ) {
    const ordinal = all.readUInt32LE(end + ORDINAL_AT);
    users[ordinal] = all.readUInt32LE(end + USERS_AT);
    starts[ordinal] = end - from;
    sorted[count++] = ordinal;
    const [textLength, text] = readLength(all, end + TEXT_AT);
    const [labelLength, label] = readLength(all, text + textLength);
    end = label + labelLength;
    if (count % VALUES_PER_TURN === 0) await scheduler.yield();
  }
  // A copy, so that one small layer does not keep the bytes of all that were read with it.
  const bytes =
    end - from === all.length ? all : Buffer.from(new Uint8Array(all.subarray(from, end)).buffer);
  const isOrdered = layout.lows.length > 0;
  return [new LayerValues(bytes, users, starts, sorted.subarray(0, count), isOrdered), end];
}

/** As `Buffer.concat`, but with pauses, and into a buffer of its own. */
async function concatenate(chunks: Buffer[], length: number): Promise<Buffer> {
  const all = Buffer.allocUnsafeSlow(length);
  for (let end = length, count = 1; chunks.length > 0; count++) {
    const chunk = chunks.pop() as Buffer;
    end -= chunk.length;
    chunk.copy(all, end);
    if (count % 100 === 0) await scheduler.yield();
  }
  return all;
}

async function loadValues(layers: readonly TagLayer[], loading: Loading): Promise<void> {
  const { test, positionOf } = findAddresses(layers);
  const chunks: Buffer[] = [];
  let length = 0;
  await loading.warehouse.home.read(
    sql`SELECT version, field, ordinal, users, if(key = '', toString(number), key), label FROM tag_values
      WHERE ${test} ORDER BY version, field, number, key FORMAT RowBinary`,
    async (bytes) => {
      for await (const chunk of bytes) {
        length += chunk.length;
        // Asking for more than any budget refuses values that one buffer cannot hold.
        loading.requireRoom(length < LARGEST_BUFFER ? length : Number.MAX_SAFE_INTEGER);
        chunks.push(chunk);
      }
    },
    loading.options,
  );
  const all = await concatenate(chunks, length);
  const order = layers.toSorted(
    (left, right) => left.allocation - right.allocation || left.field - right.field,
  );
  let from = 0;
  for (const layer of order) {
    const [values, end] = await indexValues(all, from, layer);
    const part = loading.part(positionOf(layer.allocation, layer.field));
    part.grow(end - from + 3 * values.users.byteLength);
    part.kept = values;
    from = end;
  }
}

export function valuesOfLayer(layer: TagLayer): Part {
  const key = `values ${layer.allocation}.${layer.field}`;
  return definePart(loadValues, layer, { key, bytes: layer.layout.values * BYTES_PER_VALUE });
}

/** The values of those layers for which memory has them. */
export function findValues(
  residence: Residence,
  layers: readonly TagLayer[],
  source: Source,
): Promise<Map<TagLayer, LayerValues>> {
  const parts = new Map(layers.map((layer) => [layer, valuesOfLayer(layer)]));
  return residence.using([...parts.values()], source, (held) => {
    const found = new Map<TagLayer, LayerValues>();
    for (const [layer, { key }] of parts) {
      const kept = held.get(key)?.kept;
      if (kept instanceof LayerValues) found.set(layer, kept);
    }
    return found;
  });
}
