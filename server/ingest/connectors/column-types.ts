// What a ClickHouse column type means for a tag, and how its values become text.

import { raw, type Sql, sql } from "#platform/warehouse/sql";
import type { TablePreview } from "#shared/sources";
import type { TagKind } from "#shared/tags";

export interface TableColumn {
  readonly name: string;
  readonly type: string;
  readonly shape: TablePreview["columns"][number]["shape"];
  /** The type of one value, without `Nullable` and the like. */
  readonly item: string;
  /** Whether a cell, or a key of a Map, holds a list. */
  readonly isList: boolean;
  /** For a copy, whose cells are all text: what they stand for, and where they are. */
  readonly kind?: TagKind | undefined;
  readonly cell?: Sql;
}

const WRAPPER = /^(?:Nullable\(|LowCardinality\(|SimpleAggregateFunction\(\w+, )(.*)\)$/s;
const MAP =
  /^Map\((?:LowCardinality\()?(?:String|FixedString\(\d+\)|U?Int\d+|Enum\d+\(.*?\d\))\)?, (.*)\)$/s;
const TEXT = /^(Fixed)?String\b/;
const KINDS: readonly [RegExp, TagKind][] = [
  [/^Bool$/, "boolean"],
  [/^(U?Int\d|B?Float\d|Decimal)/, "number"],
  [/^Date/, "date"],
  [/^(Enum|UUID$|IPv)/, "choice"],
];

/** The type without `Nullable` and the like. */
export function unwrapped(type: string): string {
  const inner = WRAPPER.exec(type)?.[1];
  return inner === undefined ? type : unwrapped(inner);
}

/** Unset for text, which may stand for anything. */
export function kindOfType({
  item,
  kind,
}: Pick<TableColumn, "item" | "kind">): TagKind | undefined {
  return kind ?? KINDS.find(([pattern]) => pattern.test(item))?.[1];
}

export function describeColumn(name: string, type: string): TableColumn {
  const mapped = MAP.exec(unwrapped(type))?.[1];
  const cell = unwrapped(mapped ?? type);
  const listed = /^Array\((.*)\)$/s.exec(cell)?.[1];
  const item = unwrapped(listed ?? cell);
  const isSupported = TEXT.test(item) || kindOfType({ item }) !== undefined;
  const shape = mapped ? "map" : listed ? "array" : "value";
  return { name, type, item, isList: !!listed, shape: isSupported ? shape : "unsupported" };
}

/** A fraction or a moment has several spellings, so it cannot identify anyone. */
export function holdsIds({ item }: TableColumn): boolean {
  return TEXT.test(item) || /^(U?Int\d|UUID$|Decimal\(\d+, 0\))/.test(item);
}

/** Types whose text converts back to the same value, and which have no NULL or NaN to fall between ranges. */
export function canCutInRanges({ type, shape, item }: TableColumn): boolean {
  const isExact = TEXT.test(item) || /^(U?Int\d|UUID$|Date(32)?$|Enum)/.test(item);
  return shape === "value" && isExact && !type.includes("Nullable(");
}

/** Empty for NULL, NaN and infinity. A moment falls on its day in `timeZone`. */
export function textOf(value: Sql, { item }: TableColumn, timeZone: string): Sql {
  if (/^B?Float/.test(item)) {
    // A tag keeps 38 places, which the digits of a very small score run past.
    const cut = sql`toString(ifNull(toDecimal256OrNull(toString(${value}), 38), 0))`;
    return sql`ifNull(multiIf(NOT isFinite(${value}), '', abs(${value}) < 1e-20, ${cut}, toString(${value})), '')`;
  }
  const plain = item.startsWith("DateTime") ? sql`toDate32(${value}, ${timeZone})` : value;
  return sql`ifNull(toString(${plain}), '')`;
}

/** The texts of a value or of a list of values, as a list. */
export function textsOf(cell: Sql, column: TableColumn, timeZone: string): Sql {
  return column.isList
    ? sql`arrayMap(item -> ${textOf(raw("item"), column, timeZone)}, ${cell})`
    : sql`[${textOf(cell, column, timeZone)}]`;
}
