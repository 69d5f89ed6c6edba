// The values of a report's tags as memory counted them, with ranges and computed values. tgi-sql.ts is the SQL twin.
import Big from "big.js";
import {
  type Needs,
  type TalliedRanges,
  type TalliedTag,
  tallyValues,
} from "#engine/layers/tally-values";
import type { CatalogTag } from "#kernel/catalog/catalog";
import type { ComputedValue } from "#library/tags/computed";
import { takeTurns } from "#platform/runtime/turns";
import type { Counts } from "./measurement";
import type { Study } from "./study";
import type { CountedValue } from "./tgi-sql";

/** Values of one tag, by position. There may be millions, so each becomes an object only if it is shown. */
export interface ValueList {
  readonly tag: CatalogTag;
  /** In the order of `Counts`, and then by position. */
  readonly counts: readonly Uint32Array[];
  /** The positions in the order of their keys or numbers. Those of rare values may lie past the counts. */
  readonly order: Uint32Array;
  /** Whether a position counts as a value though nobody has it. */
  readonly keepsEmpty: boolean;
  readonly areRanges: boolean;
  /** A choice's key, or else a number. */
  text(position: number): string;
  label(position: number): string;
}

/** `rank` is its place in the list's order. */
export interface ListedValue {
  readonly list: ValueList;
  readonly rank: number;
}

interface Spelt {
  readonly text: string;
  readonly label: string;
  readonly counts: Counts;
}

function compareTexts({ kind }: CatalogTag, left: string, right: string): number {
  return kind === "choice"
    ? Buffer.compare(Buffer.from(left), Buffer.from(right))
    : new Big(left).cmp(right);
}

export function positionOf({ list, rank }: ListedValue): number {
  return list.order[rank] as number;
}

/** By tag, and then by key or number. */
export function compareValues(left: ListedValue, right: ListedValue): number {
  const { list } = left;
  if (list === right.list) return left.rank - right.rank;
  return (
    list.tag.id - right.list.tag.id ||
    compareTexts(list.tag, list.text(positionOf(left)), right.list.text(positionOf(right)))
  );
}

export function toCountedValue(value: ListedValue): CountedValue {
  const { tag, counts, areRanges, label } = value.list;
  const position = positionOf(value);
  return {
    tag: tag.id,
    label: label(position),
    range: areRanges ? position : -1,
    counts: counts.map((own) => own[position] as number),
  };
}

function listOf(tag: CatalogTag, values: readonly Spelt[], keepsEmpty = false): ValueList[] {
  const [first] = values;
  if (!first) return [];
  const text = (position: number): string => values[position]?.text ?? "";
  const order = Uint32Array.from(values.keys());
  return [
    {
      tag,
      counts: first.counts.map((_, group) =>
        Uint32Array.from(values, ({ counts }) => counts[group] ?? 0),
      ),
      order: order.sort((left, right) => compareTexts(tag, text(left), text(right))),
      keepsEmpty,
      areRanges: false,
      text,
      label: (position) => values[position]?.label ?? "",
    },
  ];
}

function listRanges(tag: CatalogTag, { counts }: TalliedRanges): ValueList {
  const order = Uint32Array.from(counts[0]?.keys() ?? []);
  return { tag, counts, order, keepsEmpty: false, areRanges: true, text: String, label: () => "" };
}

/** Without the values that were merged, since computed ones take their place. */
function listStored(tag: CatalogTag, tallied: TalliedTag): ValueList[] {
  const { values, labels, further } = tallied;
  const [stored = values.users, ...groups] = tallied.counts;
  const totals = tag.mergesByKey.size > 0 ? stored.slice() : stored;
  for (const key of tag.mergesByKey.keys()) totals[values.find(key)?.ordinal ?? 0] = 0;
  const list: ValueList = {
    tag,
    counts: [totals, ...groups],
    order: values.sorted,
    keepsEmpty: false,
    areRanges: false,
    text: (ordinal) => values.text(ordinal),
    label: (ordinal) => labels.get(ordinal) ?? values.label(ordinal),
  };
  const alone = further.filter(({ text }) => !tag.mergesByKey.has(text));
  return [list, ...listOf(tag, alone)];
}

/** Undefined if memory cannot count them. */
export async function listValues(
  study: Study,
  tags: readonly CatalogTag[],
  needs: Needs,
  computed: readonly ComputedValue[],
): Promise<ValueList[] | undefined> {
  const imported = tags.filter(({ derived }) => !derived);
  const tallied = await tallyValues(
    study.stores,
    study.catalog,
    study,
    imported,
    needs,
    study.options,
  );
  if (!tallied) return undefined;
  const listsOf = (tag: CatalogTag): ValueList[] => {
    const own = tallied.get(tag.id);
    if (own?.type === "ranges") return [listRanges(tag, own)];
    const added = computed.flatMap(({ tag: id, key, value, counts }) =>
      id === tag.id ? { text: key, label: value, counts } : [],
    );
    return [...(own ? listStored(tag, own) : []), ...listOf(tag, added, true)];
  };
  const lists: ValueList[] = [];
  const turns = takeTurns();
  for (const tag of tags) {
    lists.push(...listsOf(tag));
    if (turns.isOver()) await turns.next();
  }
  return lists;
}
