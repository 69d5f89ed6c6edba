// A Parquet file's columns, and the SQL that writes each as text.

import { dayText } from "#platform/warehouse/cells";
import type { Shard, StatementOptions } from "#platform/warehouse/shard";
import { array, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import type { Spelling } from "../streams/csv";
import type { ParquetFile } from "./pieces";

export interface ParquetColumn {
  readonly name: string;
  /** As the engine names it. */
  readonly type: string;
  /** The engine takes a time of day for a moment on 1 January 1970. */
  readonly isTimeOfDay?: boolean;
}

export const PARQUET_SETTINGS = {
  // Otherwise a time on the wall clock passes for UTC, and may fall on another day.
  input_format_parquet_local_time_as_utc: 0,
  session_timezone: "UTC",
  schema_inference_make_columns_nullable: 1,
  describe_include_subcolumns: 1,
};

const HEX_PER_PARAMETER = 50_000;

function bare(type: string): string {
  return type.replace(/^Nullable\((.*)\)$/s, "$1");
}

function isNested(type: string): boolean {
  return /^(Array|Map|Tuple|JSON)/.test(bare(type));
}

/** The type of the items, if the column holds lists of single values. */
export function itemType({ type }: ParquetColumn): string | undefined {
  const item = /^Array\((.*)\)$/s.exec(type)?.[1];
  return item === undefined || isNested(item) ? undefined : item;
}

/** A struct's fields are columns of their own, named as in `address.city`. */
export async function describeColumns(
  shard: Shard,
  { empty, timesOfDay }: ParquetFile,
  options: StatementOptions,
): Promise<ParquetColumn[]> {
  const hex = empty.toString("hex").match(new RegExp(`.{1,${HEX_PER_PARAMETER}}`, "g")) ?? [];
  const all = await shard.rows<ParquetColumn & { is_subcolumn: number }>(
    sql`DESCRIBE format(Parquet, unhex(arrayStringConcat(${array("String", hex)})))`,
    { ...options, settings: PARQUET_SETTINGS },
  );
  const flatten = ({ name, type }: ParquetColumn): ParquetColumn[] => {
    if (!bare(type).startsWith("Tuple("))
      return [
        { name, type, isTimeOfDay: timesOfDay.some((time) => `.${name}`.endsWith(`.${time}`)) },
      ];
    const isField = (other: string): boolean =>
      other.startsWith(`${name}.`) && !other.includes(".", name.length + 1);
    return all
      .filter((other) => other.is_subcolumn && isField(other.name) && other.name !== `${name}.null`)
      .flatMap(flatten);
  };
  const columns = all.filter((column) => !column.is_subcolumn).flatMap(flatten);
  if (columns.length > IMPORT_LIMITS.columns)
    throw new CorralError("file.tooManyColumns", { limit: IMPORT_LIMITS.columns });
  return columns;
}

/** Dates are read as numbers of days, because the engine's own cannot hold the usual 9999-12-31. */
export function structureOf(columns: readonly ParquetColumn[]): string {
  return columns
    .map(
      ({ name, type }) =>
        `\`${name.replace(/[\\`]/g, "\\$&")}\` ${type.replace(/^((Array\()?Nullable\()Date32/, "$1Int32")}`,
    )
    .join(", ");
}

/** Past its last exact integer a float has lost digits, and is written as a spreadsheet would write it. */
function floatText(value: Sql, exactBits: number): Sql {
  const digits = sql`toString(abs(${value}))`;
  const rounded = sql`concat(if(${value} < 0, '-', ''), left(${digits}, 1), '.', substring(${digits}, 2, greatest(1, length(trim(TRAILING '0' FROM ${digits})) - 1)), 'E+', toString(length(${digits}) - 1))`;
  return sql`multiIf(isNaN(${value}), '', abs(${value}) < ${raw(2 ** exactBits)}, toString(${value}),
    abs(${value}) < 1e21, ${rounded}, replaceOne(toString(${value}), 'e', 'E+'))`;
}

function singleText(value: Sql, declared: string, { decimalMark }: Spelling): Sql {
  const type = bare(declared);
  const marked = (text: Sql): Sql =>
    decimalMark === "," ? sql`replaceOne(${text}, '.', ',')` : text;
  if (type.startsWith("Float")) return marked(floatText(value, type === "Float64" ? 53 : 24));
  if (type.startsWith("Decimal")) return marked(sql`toString(${value})`);
  if (type === "Date32") return dayText(value);
  if (type.startsWith("DateTime")) {
    const iso = sql`replaceOne(replaceRegexpOne(toString(${value}), '[.]0*$', ''), ' ', 'T')`;
    return type.includes("'") ? sql`concat(${iso}, 'Z')` : iso;
  }
  return isNested(type) ? sql`toJSONString(${value})` : sql`toString(${value})`;
}

/** The texts of a list's items. */
export function itemTexts(value: Sql, type: string): Sql {
  return sql`arrayMap(item -> ifNull(${singleText(raw("item"), type, {})}, ''), ${value})`;
}

export function cellText(
  value: Sql,
  { type, isTimeOfDay }: ParquetColumn,
  spelling: Spelling,
): Sql {
  if (isTimeOfDay && bare(type).startsWith("DateTime"))
    return sql`ifNull(substring(toString(${value}), 12, 8), '')`;
  return sql`ifNull(${singleText(value, type, spelling)}, '')`;
}
