// Each user's values of a tag, as numbers that mean the same in all its layers.
import { sumBy } from "es-toolkit";
import pLimit from "p-limit";
import type { CatalogTag, TagLayer } from "#kernel/catalog/catalog";
import { addressOf } from "#kernel/catalog/layout";
import { NUMBER_TYPE } from "#platform/warehouse/schema";
import { among, array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import type { RuleNode } from "#shared/rule";
import { readColumns } from "../resident/columns";
import { leavesOf } from "../resident/flatten";
import { findAddresses } from "../resident/members";
import type { TagReading } from "../rules/comparing";
import { GivenPiece } from "../rules/given";
import { overriddenIn, throughLayers, withAnyValue } from "../rules/layers";
import { isMemberIn } from "../rules/membership";
import type { SetNode } from "../rules/sets";
import { keyOf, remember, type Search } from "./cache";
import { selectOrdinals } from "./holders";

/** A value's slot is its ordinal, after the ordinals of all earlier layers. Slot 0 is no value. */
export function firstSlotOf({ layers }: CatalogTag, layer: TagLayer): number {
  return sumBy(layers.slice(0, layers.indexOf(layer)), ({ layout }) => layout.values);
}

function slotOfRow(tag: CatalogTag): Sql {
  const addresses = array("UInt64", tag.layers.map(addressOf));
  const starts = array(
    "UInt32",
    tag.layers.map((layer) => firstSlotOf(tag, layer)),
  );
  return sql`toUInt32(transform(toUInt64(version) * 65536 + field, ${addresses}, ${starts}, 0) + ordinal)`;
}

/** Each value's place in ascending order, and under slot 0 that of zero. Those of other combinations have none. */
function selectRanks({ tag, combination = "" }: TagReading): Sql {
  return sql`SELECT slot, toUInt32(dense_rank() OVER (ORDER BY number)) FROM (
    SELECT ${slotOfRow(tag)} AS slot, number FROM tag_values
    WHERE ${findAddresses(tag.layers).test} AND startsWith(key, ${combination})
    UNION ALL SELECT toUInt32(0), CAST(0, '${raw(NUMBER_TYPE)}'))`;
}

/** For a value that several slots stand for, the first of those. The largest layer is only searched for the others' values. */
function selectRepeats({ tag }: TagReading): Sql {
  const [, ...smaller] = tag.layers.toSorted(
    (left, right) => right.layout.values - left.layout.values,
  );
  const merged = [...tag.mergesByKey.keys()];
  const into = [...tag.mergesByKey.values()].map(({ key }) => key);
  const column = tag.kind === "choice" ? sql`key` : sql`number`;
  const isRepeated = [
    ...(smaller.length > 0
      ? [sql`${column} IN (SELECT ${column} FROM tag_values WHERE ${findAddresses(smaller).test})`]
      : []),
    ...(merged.length > 0 ? [sql`key IN ${among("String", merged)}`] : []),
  ];
  const value =
    merged.length > 0
      ? sql`transform(key, ${array("String", merged)}, ${array("String", into)}, key)`
      : column;
  return sql`SELECT arrayJoin(slots), arrayMin(slots) FROM (
    SELECT groupArray(${slotOfRow(tag)}) AS slots FROM tag_values
    WHERE ${findAddresses(tag.layers).test} AND (${join(isRepeated, " OR ")})
    GROUP BY ${value} HAVING count() > 1)`;
}

/** The same members, in a form that one statement can test for everyone. A scan of events would not fit in one. */
export async function withoutEvents(
  { sets, stores, membersOf }: Search,
  set: SetNode,
): Promise<SetNode> {
  if (!leavesOf([set]).some(({ events }) => events)) return set;
  const piece = new GivenPiece(set.key, await membersOf(set), stores.warehouse.buckets);
  return sets.asPart(sets.given(piece));
}

export class ValueReader {
  /** Covers all that the users' values are read from. */
  readonly key: string;
  /** No value's number is higher. */
  readonly highest: number;
  /** Whether a user without a value ranks as 0, as rules take them to in a tag that counts or adds up. */
  readonly ranksZeros: boolean;
  private readonly derived: readonly SetNode[] | undefined;

  /** If `isRanked`, a higher value has a higher number. Otherwise the numbers only tell values apart. */
  constructor(
    private readonly search: Search,
    private readonly reading: TagReading,
    toSet: (node: RuleNode) => SetNode,
    private readonly isRanked = false,
  ) {
    const { tag, combination, derived } = reading;
    this.derived = derived?.map(toSet);
    this.ranksZeros = isRanked && tag.startsAtZero;
    this.highest = derived?.length ?? sumBy(tag.layers, ({ layout }) => layout.values);
    const state = this.derived?.map(({ key }) => key) ?? tag.layers.map(addressOf);
    this.key = keyOf(state, combination, [...tag.mergesByKey.values()], isRanked);
  }

  /** Names those of the users who have a value. It stays the same while users without one come and go. */
  keyAmong(users: SetNode): string {
    const { sets } = this.search;
    const { tag } = this.reading;
    if (this.ranksZeros) return keyOf(this.key, users.key);
    const holders = this.derived
      ? sets.or(this.derived)
      : throughLayers(sets, tag.layers, (layer) => withAnyValue(sets, layer));
    return keyOf(this.key, sets.and([users, holders]).key);
  }

  /** By slot, the value's number. Undefined where that is the slot itself. */
  async numbers(): Promise<Uint32Array | undefined> {
    const { search, reading, isRanked } = this;
    const { tag, combination } = reading;
    const isPlain = tag.layers.length === 1 && !combination && tag.mergesByKey.size === 0;
    if ((isPlain && !this.ranksZeros) || tag.layers.length === 0) return undefined;
    return remember(search, `numbers ${this.key}`, async () => {
      const numbers = new Uint32Array(this.highest + 1);
      if (!isRanked) for (let slot = 0; slot < numbers.length; slot++) numbers[slot] = slot;
      const select = isRanked ? selectRanks(reading) : selectRepeats(reading);
      await readColumns([search.stores.warehouse.home], select, search.options, (slots, own) => {
        for (let row = 0; row < slots.length; row++)
          numbers[slots[row] as number] = own[row] as number;
      });
      return numbers;
    });
  }

  /** Hands over blocks of the users' codes, and the number of a value that each has, or 0. `users` reads no events. */
  async read(
    users: SetNode,
    onBlock: (codes: Uint32Array, values: Uint32Array) => void,
  ): Promise<void> {
    const { search, reading } = this;
    const {
      sets,
      stores: { warehouse },
      options,
    } = search;
    for (const [index, holders] of this.derived?.entries() ?? []) {
      const codes = (await search.membersOf(sets.and([users, holders]))).toUint32Array();
      onBlock(new Uint32Array(codes), new Uint32Array(codes.length).fill(index + 1));
    }
    const { tag } = reading;
    const numbers = await this.numbers();
    await pLimit(2).map(tag.layers, async (layer) => {
      const shown = sets.except(users, overriddenIn(sets, tag.layers, layer));
      const select = selectOrdinals(tag, layer, isMemberIn(sets, layer, shown, warehouse.buckets));
      const first = firstSlotOf(tag, layer);
      await readColumns(warehouse.shards, select, options, (codes, values) => {
        for (let row = 0; numbers && row < values.length; row++) {
          const ordinal = values[row] as number;
          values[row] = ordinal && (numbers[first + ordinal] as number);
        }
        onBlock(codes, values);
      });
    });
  }
}
