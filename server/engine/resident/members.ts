// The part that rules read: the bitmaps and postings of one field of an allocation.

import type { Layer, TagLayer } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import { among, type Sql, sql, tuple } from "#platform/warehouse/sql";
import type { GivenPiece } from "../rules/given";
import type { Loading } from "./loading";
import { definePart, type Part } from "./parts";
import type { Whole } from "./threads/messages";

export type Address = Pick<Layer, "allocation" | "field">;

interface Subject extends Address {
  readonly mayHavePostings: boolean;
}

/** A test of the columns `version` and `field`, and the way back from a row's to its position in `addresses`. */
export function findAddresses(addresses: readonly Address[]): {
  test: Sql;
  positionOf(allocation: number, field: number): number;
} {
  const positions = new Map(addresses.map((address, index) => [addressOf(address), index]));
  const pairs = addresses.map(({ allocation, field }) => tuple(allocation, field));
  return {
    test: sql`(version, field) IN ${among("Tuple(UInt32, UInt32)", pairs)}`,
    positionOf: (allocation, field) => positions.get(addressOf({ allocation, field })) ?? -1,
  };
}

function narrowest(length: number, largest: number): Whole {
  if (largest < 2 ** 8) return new Uint8Array(length);
  return largest < 2 ** 16 ? new Uint16Array(length) : new Uint32Array(length);
}

/** A row of postings spans buckets, so each thread is given its own users from it. */
export function addPostings(
  loading: Loading,
  position: number,
  low: number,
  ordinals: Uint32Array,
  codes: Uint32Array,
): void {
  const { shift } = loading.warehouse.buckets;
  const threads = loading.threads.size;
  const lengths = new Uint32Array(threads);
  let highest = low;
  for (let index = 0; index < codes.length; index++) {
    (lengths[((codes[index] as number) >>> shift) % threads] as number)++;
    highest = Math.max(highest, ordinals[index] as number);
  }
  const items = Array.from(lengths, (length) => ({
    type: "postings" as const,
    low,
    steps: narrowest(length, highest - low),
    codes: new Uint32Array(length),
  }));
  lengths.fill(0);
  for (let index = 0; index < codes.length; index++) {
    const thread = ((codes[index] as number) >>> shift) % threads;
    const item = items[thread] as (typeof items)[number];
    const next = (lengths[thread] as number)++;
    item.steps[next] = (ordinals[index] as number) - low;
    item.codes[next] = codes[index] as number;
  }
  for (const [thread, item] of items.entries()) {
    if (item.codes.length > 0) loading.add(position, thread, item);
  }
}

async function loadMembers(subjects: readonly Subject[], loading: Loading): Promise<void> {
  const { test, positionOf } = findAddresses(subjects);
  await loading.read(
    sql`SELECT version, field, low, high, bucket, toString(members) FROM bitmaps WHERE ${test}
      SETTINGS max_block_size = 256`,
    { numbers: 5, widths: [1] },
    ({ numbers: [allocation = 0, field = 0, low = 0, high = 0, bucket = 0], lists: [state] }) => {
      const item = { low, high, bucket, state: new Uint8Array(state as ArrayBuffer) };
      const thread = bucket % loading.threads.size;
      loading.add(positionOf(allocation, field), thread, { type: "bitmap", ...item });
    },
  );
  if (!subjects.some(({ mayHavePostings }) => mayHavePostings)) return;
  await loading.read(
    sql`SELECT version, field, low, ordinals, codes FROM postings WHERE ${test}`,
    { numbers: 3, widths: [4, 4] },
    (row) => {
      const [allocation = 0, field = 0, low = 0] = row.numbers;
      const [ordinals, codes] = row.lists.map((list) => new Uint32Array(list)) as [
        Uint32Array,
        Uint32Array,
      ];
      addPostings(loading, positionOf(allocation, field), low, ordinals, codes);
    },
  );
}

export function membersKey({ allocation, field }: Address): string {
  return `members ${allocation}.${field}`;
}

/** Roaring spends two bytes a member until one bit a code is cheaper. */
export function bytesOfSet(users: number, codeEnd: number): number {
  return Math.min(users * 2, codeEnd / 8);
}

export function membersOfLayer(layer: TagLayer, codeEnd: number): Part {
  const { allocation, field, layout } = layer;
  const { users, values, dense, lows, prefixes } = layout;
  const mayHavePostings = Math.max(dense, lows.length) < values;
  const bytes =
    Math.min(users * 2, (values * codeEnd) / 8) +
    prefixes.length * bytesOfSet(users, codeEnd) +
    (mayHavePostings && lows.length > 0 ? users * 6 : 0);
  const subject = { allocation, field, mayHavePostings };
  return definePart(loadMembers, subject, { key: membersKey(layer), bytes });
}

async function loadGiven(pieces: readonly GivenPiece[], loading: Loading): Promise<void> {
  for (const [position, { states }] of pieces.entries()) {
    for (const [bucket, state] of states) {
      const item = { low: 0, high: 0, bucket, state: new Uint8Array(state) };
      loading.add(position, bucket % loading.threads.size, { type: "bitmap", ...item });
    }
  }
}

export function givenMembers(key: string, given: GivenPiece): Part {
  return definePart(loadGiven, given, { key, bytes: given.bytes, isAwaited: true, isGiven: true });
}

/** For a field that is no tag's, such as an allocation's own set. */
export function membersOfField({ allocation, field }: Address, bytes: number): Part {
  const subject = { allocation, field, mayHavePostings: field !== 0 };
  return definePart(loadMembers, subject, { key: membersKey(subject), bytes });
}
