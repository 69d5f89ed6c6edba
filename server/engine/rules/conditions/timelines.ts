// What depends on the order of each user's events is worked out on arrays that each hold thousands of users.
// A state for each user, as `windowFunnel` keeps, costs several times as much.
import { bound, raw, type Sql, sql } from "#platform/warehouse/sql";
import { MILLISECONDS } from "./event-sql";

/** Stored times end in 2099, within 42 bits. The spare bit puts two users further apart than the longest window. */
const TIME_BITS = 43;
const END_OF_TIME = 2 ** 42;
/** At ten events a user, a block of 8,192 users stays in the processor's cache. */
const LARGEST_BLOCK_SHIFT = 13;
/** Without a length of its own, a list of over 16 million cannot be spilled to disk. No memory holds this many. */
const UNLIMITED = raw(2 ** 48);

/**
 * A mark is an event as one number. From its highest bits down, it has the user's place in their block of codes,
 * the time and the event's kind. Sorting a block's marks therefore lays out each user's events in order, and
 * one subtraction tells whether two of them are of the same user and within some time.
 */
export class Timelines {
  private readonly kindBits: number;
  private readonly blockShift: number;

  /** Kinds are numbers below `kinds`, which the caller gives a meaning. Within a millisecond, the lowest is first. */
  constructor(kinds: number) {
    this.kindBits = Math.ceil(Math.log2(kinds));
    this.blockShift = Math.min(LARGEST_BLOCK_SHIFT, 63 - TIME_BITS - this.kindBits);
  }

  /**
   * Rows of `series`, `block` and its sorted `marks`. `rows` is a FROM clause of events with their `series`.
   * Backwards, the latest event is first and `millisecondsOf` has no meaning.
   */
  selectBlocks(rows: Sql, kind: Sql, isBackwards = false): Sql {
    const place = sql`toInt64(bitAnd(code, ${raw(2 ** this.blockShift - 1)}))`;
    const time = isBackwards ? sql`${raw(END_OF_TIME)} - ${MILLISECONDS}` : MILLISECONDS;
    const mark = sql`bitShiftLeft(bitShiftLeft(${place}, ${raw(TIME_BITS)}) + ${time}, ${raw(this.kindBits)}) + ${kind}`;
    return sql`
      SELECT series, bitShiftRight(code, ${raw(this.blockShift)}) AS block, arraySort(groupArray(${UNLIMITED})(${mark})) AS marks
      FROM ${rows} GROUP BY series, block`;
  }

  /** Rows of `series`, `code` and the user's marks `onward` from the first `mark` that passes `test`, if one does. */
  selectOnward(blocks: Sql, test: Sql): Sql {
    const [place, before] = [this.placeOf(raw("mark")), this.placeOf(raw("before"))];
    return sql`
      SELECT series, ${this.codeOf(this.placeOf(sql`own[1]`))} AS code, arraySlice(own, position) AS onward FROM (
        SELECT series, block, own, arrayFirstIndex(mark -> ${test}, own) AS position FROM (${blocks})
        ARRAY JOIN arraySplit((mark, before) -> ${place} != ${before}, marks, arrayShiftRight(marks, 1)) AS own
      ) WHERE position > 0`;
  }

  /** In the place of a kind, it puts the mark that long after its event. */
  later(kind: number, milliseconds: number): Sql {
    return bound("Int64", (BigInt(milliseconds) << BigInt(this.kindBits)) + BigInt(kind));
  }

  kindOf(mark: Sql): Sql {
    return sql`bitAnd(${mark}, ${raw(2 ** this.kindBits - 1)})`;
  }

  millisecondsOf(mark: Sql): Sql {
    return sql`bitAnd(bitShiftRight(${mark}, ${raw(this.kindBits)}), ${raw(2 ** TIME_BITS - 1)})`;
  }

  placeOf(mark: Sql): Sql {
    return sql`toUInt16(bitShiftRight(${mark}, ${raw(TIME_BITS + this.kindBits)}))`;
  }

  /** For a row that has the `block`. */
  codeOf(place: Sql): Sql {
    return sql`toUInt32(block * ${raw(2 ** this.blockShift)} + ${place})`;
  }

  /** Whether `mark` is of the same user as the earlier `start`, and at most that long after it. */
  isWithin(mark: Sql, start: Sql, milliseconds: number): Sql {
    const lastOfMoment = sql`bitOr(${start}, ${raw(2 ** this.kindBits - 1)})`;
    return sql`${mark} - ${lastOfMoment} <= ${bound("Int64", BigInt(milliseconds) << BigInt(this.kindBits))}`;
  }
}
