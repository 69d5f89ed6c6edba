// How the baselines store each data set.
import { MIXED_TAGS } from "./mixed-tags";

export interface ClickHouseTable {
  readonly name: string;
  /** In ClickHouse. A list is text with `|` between its values in the file. */
  readonly columns: string;
}

export interface WideTable extends ClickHouseTable {
  /** DuckDB only ever counts, so it gets no IDs. It reads every cell as text. */
  readonly duckDbColumns: string;
  /** The one that an expert would choose for the benchmark's rules. */
  readonly sortKey: string;
}

/** The typical rule tests the first three, and the ranges and the package `spend` with one of those. */
export const USERS: WideTable = {
  name: "users",
  columns: `id String, gender UInt8, age UInt8, platform UInt8, city UInt16, level UInt8,
    interests Array(UInt16), topics Array(UInt32), spend Decimal32(2), joined Date, device String`,
  duckDbColumns: `gender::UTINYINT AS gender, age::UTINYINT AS age, platform::UTINYINT AS platform,
    city::USMALLINT AS city, level::UTINYINT AS level,
    string_split(interests, '|')::USMALLINT[] AS interests, string_split(topics, '|')::UINTEGER[] AS topics,
    spend::DECIMAL(9, 2) AS spend, joined::DATE AS joined`,
  sortKey: "gender, age, city, spend",
};

/** No value is stored as 0. Rules draw their tags at random, so the key is as many small, full tags as pay. */
export const MIXED: WideTable = {
  name: "mixed",
  columns: [
    "id String",
    ...MIXED_TAGS.map(({ key, values }) => `${key} ${values < 256 ? "UInt8" : "UInt16"}`),
  ].join(", "),
  duckDbColumns: MIXED_TAGS.map(
    ({ key, values }) =>
      `coalesce(${key}, '0')::${values < 256 ? "UTINYINT" : "USMALLINT"} AS ${key}`,
  ).join(", "),
  sortKey: MIXED_TAGS.filter(({ fill, values }) => fill === 1 && values === 2)
    .slice(0, 10)
    .map(({ key }) => key)
    .join(", "),
};
