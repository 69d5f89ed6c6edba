// What the main thread and a worker thread tell each other. A part is known by the number that it was loaded under.
import type { Operation } from "../../rules/sets";

export type Whole = Uint8Array | Uint16Array | Uint32Array;

/** One bucket of a stored bitmap, as the engine's `groupBitmap` state. */
interface BitmapItem {
  readonly type: "bitmap";
  readonly low: number;
  readonly high: number;
  readonly bucket: number;
  readonly state: Uint8Array;
}

/** Some users of the bin that starts at the ordinal `low`. The user `codes[N]` has the ordinal `low + steps[N]`. */
export interface PostingsItem {
  readonly type: "postings";
  readonly low: number;
  readonly steps: Whole;
  readonly codes: Uint32Array;
}

/** The ordinals of one block of codes. */
export interface BlockItem {
  readonly type: "block";
  readonly block: number;
  /** Whole slots, end to end. Each has an ordinal, or 0, for every position in the block. */
  readonly slots: Whole;
  /** The ordinals that are in no slot, and the position of each one's user. */
  readonly rest: Whole;
  readonly positions: Uint16Array;
}

export type Item = BitmapItem | PostingsItem | BlockItem;

export interface FlatLeaf {
  readonly type: "leaf";
  readonly bitmaps: readonly (readonly [part: number, low: number, high: number])[];
  readonly postings: readonly (readonly [part: number, low: number, first: number, last: number])[];
}

/** A set, whose children are positions earlier in the same list. */
export type FlatSet =
  FlatLeaf | { readonly type: Operation["type"]; readonly children: readonly number[] };

/** Sets to work out in some buckets of 2^`shift` codes. */
export interface Evaluation {
  readonly sets: readonly FlatSet[];
  readonly buckets: readonly number[];
  readonly shift: number;
  /** By position, the keys of the sets that will be asked about again, or have been. */
  readonly recent?: ReadonlyMap<number, string> | undefined;
}

/** Asks how many members of a set have each ordinal of a part, up to `values`. Nobody has the ordinal 0. */
export interface Tally {
  readonly set: number;
  readonly part: number;
  readonly values: number;
  readonly digest: Digest;
}

/**
 * What is wanted of counts by ordinal, which may be millions: those before the ordinal `end`, or the sum from each of
 * the `starts` up to the next.
 */
export type Digest = { readonly end: number } | { readonly starts: readonly number[] };

export interface Questions {
  /** Answers with the bytes that each item takes. */
  store(question: { items: readonly (readonly [part: number, Item])[] }): number[];
  drop(question: { parts: readonly number[] }): undefined;
  forgetRecent(question: undefined): undefined;
  count(question: Evaluation & { outputs: readonly number[] }): number[];
  /** Answers with each output as a portable Roaring bitmap. */
  members(question: Evaluation & { outputs: readonly number[] }): Uint8Array[];
  tally(question: Evaluation & { tallies: readonly Tally[]; blockShift: number }): Uint32Array[];
}

export type Question<Kind extends keyof Questions> = Parameters<Questions[Kind]>[0];
export type Answer<Kind extends keyof Questions> = ReturnType<Questions[Kind]>;

export type Message =
  | {
      [Kind in keyof Questions]: { id: number; kind: Kind; question: Question<Kind> };
    }[keyof Questions]
  | { id: number; kind: "cancel" }
  | { kind: "end" };
