// A package's files are the one exact record of what it holds, so its IDs are read back from them.
import { Readable } from "node:stream";
import type { Workbench } from "#engine/layers/workbench";
import { openZip } from "#ingest/formats/zip";
import { linesOf } from "#platform/warehouse/lines";
import { quotedName, raw, render, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import type { LineContainer, Packing } from "../../presets/define";
import type { Layout } from "../format";
import { withoutApostrophe } from "./cells";
import type { StoredFile } from "./store";
import { idColumnName } from "./table-file";

async function* unpacked(bytes: Readable, packing: Packing): AsyncIterable<Buffer> {
  for await (const line of linesOf(bytes))
    yield Buffer.from(`${packing.unpack(line).join("\n")}\n`);
}

async function openLines(
  { stores: { files } }: Workbench,
  { key, bytes: size }: StoredFile,
  { zipped, packing }: Pick<LineContainer, "zipped" | "packing">,
): Promise<Readable> {
  if (!zipped) return files.read(key);
  const [entry] = (await openZip({ size, read: (range) => files.read(key, range) })).values();
  const bytes = Readable.from(entry?.() ?? [], { objectMode: false });
  return packing ? Readable.from(unpacked(bytes, packing), { objectMode: false }) : bytes;
}

/** The engine's format for the file, the column that it reads, and the ID in that column. */
function readingOf(
  { preset: { container }, format }: Layout,
  columns: readonly string[],
): { format: string; name: string; line: Sql; skipped: number } {
  if (container.extension === "parquet") {
    const name = idColumnName(format, columns);
    return { format: "Parquet", name, line: quotedName(name), skipped: 0 };
  }
  const cell = raw("cell");
  if (container.kind === "table") {
    return { format: "CSV", name: "cell", line: withoutApostrophe(cell), skipped: 1 };
  }
  const isQuoted = container.extension === "csv" && !format.hash;
  const skipped = container.header ? 1 : 0;
  return { format: isQuoted ? "CSV" : "LineAsString", name: "cell", line: cell, skipped };
}

/**
 * Returns a scratch table with each `line` of the files and its `position` among them all, from 1.
 * `columns` are the tags that a table has beside its IDs.
 */
export async function readBack(
  bench: Workbench,
  layout: Layout,
  files: readonly StoredFile[],
  columns: readonly string[],
): Promise<Sql> {
  const table = await bench.createTable("written", sql`position UInt32, line String`, "tuple()");
  const { container } = layout.preset;
  const { format, name, line, skipped } = readingOf(layout, columns);
  // `input` takes only a literal. A quoted name has no quote in it, but may have backslashes.
  const column = render(quotedName(name)).text.replaceAll("\\", "\\\\");
  let before = 0;
  for (const file of files.filter(({ lines }) => lines > 0)) {
    await bench.stores.warehouse.home.write(
      sql`INSERT INTO ${table} SELECT ${before} + row - ${skipped}, text FROM (
          SELECT rowNumberInAllBlocks() + 1 AS row, ${line} AS text FROM input('${raw(column)} String'))
        WHERE row > ${skipped} FORMAT ${raw(format)}`,
      await openLines(bench, file, container.kind === "lines" ? container : {}),
      bench.with({
        max_threads: 1,
        input_format_parallel_parsing: 0,
        input_format_csv_detect_header: 0,
        input_format_csv_trim_whitespaces: 0,
        input_format_csv_allow_variable_number_of_columns: 1,
        format_csv_allow_single_quotes: 0,
      }),
    );
    before += file.lines;
  }
  const found = await bench.countRows(table);
  if (found !== before) throw new CorralError("package.unreadable", { found, expected: before });
  return table;
}
