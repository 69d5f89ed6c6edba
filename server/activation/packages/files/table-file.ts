import type { Run } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import type { SetNode } from "#engine/rules/sets";
import { isPrintedList } from "#platform/warehouse/cell-lists";
import { SPILLING_EARLY } from "#platform/warehouse/schema";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { type Format, idsOf } from "#shared/packages";
import { foldName } from "#shared/text";
import type { TableContainer } from "../../presets/define";
import type { Column } from "../format";
import { asText, guarded } from "./cells";
import type { FileOrder } from "./line-files";
import { selectParquet } from "./parquet";
import { cellsOfLine } from "./row-cells";
import { type StoredFile, storeFile } from "./store";
import { selectValues } from "./tag-columns";

/** The tags to write beside the IDs. The order's lines must then have a column `codes`. */
export interface TagColumns {
  readonly columns: readonly Column[];
  readonly users: SetNode;
}

/**
 * A FROM clause with `line` and a list `c<N>` per tag. An ID that users share has a row for each. It is sorted, since
 * the order of codes would tell whoever gets the file which users share other tags.
 */
async function joinTags(run: Run, lines: Sql, { columns, users }: TagColumns): Promise<Sql> {
  const bench = await openWorkbench(run, "scratch");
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
    FROM (SELECT groupArray(value) AS items, groupArray(place) AS places FROM ${cells} GROUP BY code)
    ORDER BY ALL ${SPILLING_EARLY})`;
}

function selectCsv(rows: Sql, ids: readonly Sql[], columns: readonly Column[]): Sql {
  const cells = columns.map(({ tag }, index) => {
    const values = raw(`c${index}`);
    const joined = sql`arrayStringConcat(${values}, '|')`;
    // Several values are written as JSON where an import would otherwise cut them up wrongly.
    const isUnclear = sql`arrayExists(own -> position(own, '|') > 0, ${values}) OR ${isPrintedList(joined)} OR ${isPrintedList(guarded(joined))}`;
    const text = tag?.multiple ? sql`if(${isUnclear}, toJSONString(${values}), ${joined})` : joined;
    // A single number needs no apostrophe, although a negative one starts like a formula.
    return tag?.kind === "number"
      ? sql`if(length(c${raw(index)}) > 1, ${asText(text)}, ${text})`
      : asText(text);
  });
  return sql`SELECT arrayStringConcat([${join([...ids.map(asText), ...cells])}], ',') FROM ${rows} FORMAT LineAsString`;
}

/** The headings of the columns of IDs, with `_id` added if a tag or an earlier ID has the same name. */
export function idColumnNames(format: Format, tagKeys: readonly string[]): string[] {
  const taken = new Set(tagKeys.map(foldName));
  return idsOf(format).map(({ idType, hash }) => {
    let name = [idType, hash ?? []].flat().join("_");
    while (taken.has(name)) name += "_id";
    taken.add(name);
    return name;
  });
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
  const keys = tags.map(({ key }) => key);
  const names = [...idColumnNames(format, keys), ...keys];
  const ids = cellsOfLine(format, raw("line"));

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
    extension === "csv"
      ? selectCsv(rows, ids, tags)
      : await selectParquet(run, rows, names, ids, tags),
    (chunks) => storeFile(run.files, withHeading(chunks), false),
    {
      signal: run.signal,
      // Snappy is the one compression that every Parquet reader has.
      settings: { output_format_parquet_compression_method: "snappy" },
    },
  );
  return [{ name: `${stem}.${extension}`, lines: count, ...file }];
}
