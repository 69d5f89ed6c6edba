// A package's files are the one exact record of what it holds, so its IDs are read back from them.
import { Readable } from "node:stream";
import type { Workbench } from "#engine/layers/workbench";
import { openZip } from "#ingest/formats/zip";
import { linesOf } from "#platform/warehouse/lines";
import { quotedName, raw, render, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { idsOf } from "#shared/packages";
import type { LineContainer, Packing } from "../../presets/define";
import type { Layout } from "../format";
import { withoutApostrophe } from "./cells";
import { lineOfCells } from "./row-cells";
import type { StoredFile } from "./store";
import { idColumnNames } from "./table-file";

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

/** The engine's format for the file, the columns that it reads, and the IDs in those columns. */
function readingOf(
  { preset: { container }, format }: Layout,
  columns: readonly string[],
): { format: string; names: string[]; ids: Sql[]; skipped: number } {
  if (container.extension === "parquet") {
    const names = idColumnNames(format, columns);
    return { format: "Parquet", names, ids: names.map(quotedName), skipped: 0 };
  }
  const names = idsOf(format).map((_, place) => `cell${place}`);
  const cells = names.map(raw);
  if (container.kind === "table") {
    return { format: "CSV", names, ids: cells.map(withoutApostrophe), skipped: 1 };
  }
  const isCsv = container.extension === "csv" && (!format.hash || names.length > 1);
  const skipped = container.header ? 1 : 0;
  return { format: isCsv ? "CSV" : "LineAsString", names, ids: cells, skipped };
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
  const { format, names, ids, skipped } = readingOf(layout, columns);
  // `input` takes only a literal. A quoted name has no quote in it, but may have backslashes.
  const structure = names
    .map((name) => `${render(quotedName(name)).text.replaceAll("\\", "\\\\")} String`)
    .join(", ");
  let before = 0;
  for (const file of files.filter(({ lines }) => lines > 0)) {
    await bench.stores.warehouse.home.write(
      sql`INSERT INTO ${table} SELECT ${before} + row - ${skipped}, text FROM (
          SELECT rowNumberInAllBlocks() + 1 AS row, ${lineOfCells(ids)} AS text FROM input('${raw(structure)}'))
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
