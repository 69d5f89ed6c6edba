import type { CatalogTag } from "../../catalog/catalog";
import type { TableContainer } from "../../presets/define";
import type { SetNode } from "../../rules/sets";
import { foldName } from "../../shared/text";
import type { Run } from "../../snapshots/run";
import { identifier, join, raw, type Sql, sql } from "../../warehouse/sql";
import type { Column } from "../format";
import { asText } from "./cells";
import type { FileOrder } from "./line-files";
import { type StoredFile, storeFile } from "./store";
import { selectValues } from "./tag-columns";

/** With these, the order's lines also need `codes`. */
export interface TagColumns {
  readonly columns: readonly Column[];
  readonly users: SetNode;
}

/** A FROM clause with `line` and a list `c<N>` per tag. An ID that users share has a row for each. */
async function joinTags(run: Run, lines: Sql, { columns, users }: TagColumns): Promise<Sql> {
  const bench = await run.bench("scratch");
  const cells = await bench.createTable(
    "cells",
    sql`code UInt32, place UInt8, value String`,
    "code",
  );
  await bench.run(sql`INSERT INTO ${cells} SELECT arrayJoin(codes), 0, line FROM ${lines}`);
  for (const [index, { tag }] of columns.entries()) {
    for (const select of tag ? await selectValues(run, tag, users) : []) {
      await bench.run(sql`INSERT INTO ${cells} SELECT code, ${index + 1}, value FROM (${select})`);
    }
  }
  const lists = columns.map(
    (_, index) =>
      sql`arraySort(arrayDistinct(arrayFilter((item, at) -> at = ${raw(index + 1)}, items, places))) AS c${raw(index)}`,
  );
  return sql`(SELECT arrayJoin(arrayFilter((item, at) -> at = 0, items, places)) AS line, ${join(lists)}
    FROM (SELECT groupArray(value) AS items, groupArray(place) AS places FROM ${cells} GROUP BY code))`;
}

function selectCsv(rows: Sql, columns: readonly Column[]): Sql {
  const cells = columns.map(({ tag }, index) => {
    const text = sql`arrayStringConcat(c${raw(index)}, '|')`;
    // A negative number is only a number.
    return tag?.kind === "number"
      ? sql`if(length(c${raw(index)}) > 1, ${asText(text)}, ${text})`
      : asText(text);
  });
  return sql`SELECT arrayStringConcat([${join([asText(raw("line")), ...cells])}], ',') FROM ${rows} FORMAT LineAsString`;
}

const TYPED = {
  choice: "item",
  number: "toFloat64(item)",
  date: "toDate32(item)",
  boolean: "toBool(item)",
} as const satisfies Record<CatalogTag["kind"], string>;

function selectParquet(rows: Sql, names: readonly string[], columns: readonly Column[]): Sql {
  const cells = columns.map(({ tag }, index) => {
    const items = sql`arrayMap(item -> ${raw(TYPED[tag?.kind ?? "choice"])}, c${raw(index)})`;
    return tag?.multiple ? items : sql`arrayElementOrNull(${items}, 1)`;
  });
  // The row is one tuple, so that no name that a tag was given can shadow a column.
  const named = names.map(
    (name, index) => sql`source.row.${raw(index + 1)} AS ${identifier(name)}`,
  );
  return sql`SELECT ${join(named)} FROM (SELECT tuple(${join([raw("line"), ...cells])}) AS row FROM ${rows}) AS source FORMAT Parquet`;
}

export async function writeTableFile(
  run: Run,
  { layout: { format }, stem, lines }: FileOrder,
  { extension }: TableContainer,
  columns?: TagColumns,
): Promise<StoredFile[]> {
  const { home } = run.stores.warehouse;
  const tags = columns?.columns ?? [];
  const rows = columns && tags.length > 0 ? await joinTags(run, lines, columns) : lines;
  let idName = [format.idType, format.hash ?? []].flat().join("_");
  while (tags.some(({ key }) => foldName(key) === idName)) idName += "_id";
  const names = [idName, ...tags.map(({ key }) => key)];

  const { count } = await home.row<{ count: number }>(
    sql`SELECT ${tags.length > 0 ? sql`sum(length(codes))` : sql`count()`} AS count FROM ${lines}`,
    run.options,
  );
  const { heading } = await home.row<{ heading: string }>(
    sql`SELECT arrayStringConcat([${join(names.map((name) => asText(sql`${name}`)))}], ',') AS heading`,
  );
  async function* withHeading(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    // Without the mark, Excel reads UTF-8 as the local code page.
    if (extension === "csv") yield Buffer.from(`\uFEFF${heading}\n`);
    yield* chunks;
  }
  const file = await home.read(
    extension === "csv" ? selectCsv(rows, tags) : selectParquet(rows, names, tags),
    (chunks) => storeFile(run.files, withHeading(chunks), false),
    {
      signal: run.signal,
      // Snappy is the one compression that every Parquet reader has.
      settings: {
        optimize_aggregation_in_order: 1,
        output_format_parquet_compression_method: "snappy",
      },
    },
  );
  return [{ name: `${stem}.${extension}`, lines: count, ...file }];
}
