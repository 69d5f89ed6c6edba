// The engine reads the file into a scratch table as lines of CSV, which then stream back like any other text.
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { ClickHouseError } from "@clickhouse/client";
import { withAllocation } from "#kernel/allocations/draft";
import type { Stores } from "#kernel/stores";
import { scratchTable, UNMERGED } from "#platform/warehouse/schema";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import {
  type Bytes,
  damaged,
  type OnRead,
  refuseIfUnpacksTo,
  type StoredFile,
} from "../streams/bytes";
import { LIST_SEPARATOR, longRow, type Spelling } from "../streams/csv";
import { sendBytes } from "../streams/send";
import {
  cellText,
  describeColumns,
  itemTexts,
  itemType,
  PARQUET_SETTINGS,
  type ParquetColumn,
  structureOf,
} from "./columns";
import { openParquet, type ParquetFile } from "./pieces";

export interface ParquetTable {
  readonly names: readonly string[];
  readonly lists: readonly string[];
  /** The first rows, as CSV. */
  readonly sample: Bytes;
  readonly all: Bytes;
}

const SAMPLE_ROWS = 1000;
const CELLS_PER_BLOCK = 500_000;
const LOADING_SHARE = 0.6;
const FILE_FAULTS =
  /^(INCORRECT_DATA|CANNOT_(DECOMPRESS|EXTRACT_TABLE_STRUCTURE|READ_ALL_DATA|PARSE\w*)|UNKNOWN_TYPE|STD_EXCEPTION|\w*DECODER_FAILED|ZLIB\w*|BROTLI\w*|SNAPPY\w*|CHECKSUM\w*|CORRUPTED_DATA|NOT_IMPLEMENTED|DUPLICATE_COLUMN|VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE)$/;

function explain(error: unknown): never {
  throw error instanceof ClickHouseError && FILE_FAULTS.test(error.type ?? "")
    ? damaged("Parquet", error)
    : error;
}

/** `clash` is the position, from 1, of a list with an item that holds the separator. */
function selectLines(columns: readonly ParquetColumn[], spelling: Spelling, firstRow: number): Sql {
  const { multiSeparator } = spelling;
  const cells: Sql[] = [];
  const clashes: Sql[] = [raw(0)];
  for (const [index, column] of columns.entries()) {
    const value = raw(`corral_cells.${index + 1}`);
    const item = itemType(column);
    const items = item === undefined ? undefined : itemTexts(value, item);
    cells.push(
      items
        ? sql`arrayStringConcat(${items}, ${multiSeparator ?? LIST_SEPARATOR})`
        : cellText(value, column, spelling),
    );
    if (items && multiSeparator !== undefined) {
      clashes.push(
        sql`${raw(index + 1)} * arrayExists(text -> position(text, ${multiSeparator}) > 0, ${items})`,
      );
    }
  }
  return sql`
    SELECT rowNumberInAllBlocks() + ${firstRow},
      concat('"', arrayStringConcat(arrayMap(cell -> replaceAll(cell, '"', '""'), [${join(cells)}]), '","'), '"\\n'),
      arrayMax([${join(clashes)}])
    FROM (SELECT tuple(*) AS corral_cells FROM input(${structureOf(columns)}))`;
}

class LineReader {
  constructor(
    private readonly stores: Stores,
    private readonly file: StoredFile,
    private readonly parquet: ParquetFile,
    private readonly columns: readonly ParquetColumn[],
    private readonly signal: AbortSignal | undefined,
  ) {}

  async *read(spelling: Spelling, limit: number, onRead?: OnRead): AsyncIterable<Uint8Array> {
    const lines = new PassThrough().on("error", () => {});
    const writing = withAllocation(this.stores, "scratch", async (allocation) => {
      const table = scratchTable(allocation, "lines");
      const size = await this.load(table, spelling, limit, onRead);
      let sent = 0;
      await this.stores.warehouse.home.read(
        sql`SELECT text FROM ${table} ORDER BY row FORMAT RawBLOB`,
        (bytes) => {
          const sending = pipeline(bytes, lines, { end: false });
          bytes.on("data", ({ length }: Buffer) => {
            sent += length;
            onRead?.(LOADING_SHARE + ((1 - LOADING_SHARE) * sent) / size);
          });
          lines.once("close", () => bytes.destroy());
          return sending;
        },
        { signal: this.signal },
      );
    }).then(
      () => lines.end(),
      (error: Error) => lines.destroy(error),
    );
    try {
      yield* lines;
    } finally {
      await writing;
    }
  }

  /** Returns the size of the lines. */
  private async load(
    table: Sql,
    spelling: Spelling,
    limit: number,
    onRead?: OnRead,
  ): Promise<number> {
    const { columns, signal, parquet } = this;
    const { home } = this.stores.warehouse;
    await home.run(sql`
      CREATE TABLE ${table} (row UInt64 CODEC(DoubleDelta), text String, clash UInt16, size UInt64 MATERIALIZED length(text))
      ENGINE = MergeTree ORDER BY row SETTINGS ${UNMERGED}`);
    const blockRows = Math.min(limit, 65_536, Math.ceil(CELLS_PER_BLOCK / columns.length));
    const settings = {
      ...PARQUET_SETTINGS,
      input_format_parquet_preserve_order: 1,
      input_format_parquet_allow_missing_columns: 0,
      input_format_parquet_max_block_size: blockRows,
      max_block_size: blockRows,
      parallelize_output_from_storages: 0,
      max_insert_threads: 1,
      min_insert_block_size_bytes: 32 * 2 ** 20,
    };
    let rows = 0;
    let size = 0;
    for (const piece of parquet.pieces()) {
      const select = selectLines(columns, spelling, rows + 1);
      const first = limit < piece.rows ? sql`LIMIT ${limit}` : sql``;
      await sendBytes(
        home,
        sql`INSERT INTO ${table} ${select} ${first} FORMAT Parquet`,
        piece.bytes(),
        { signal, settings },
      ).catch(explain);
      const added = await home.row<Record<"rows" | "bytes" | "long" | "column", number>>(
        sql`SELECT count() AS rows, sum(size) AS bytes, minIf(row, size > ${4 * IMPORT_LIMITS.rowCharacters}) AS long, max(clash) AS column
          FROM ${table} WHERE row > ${rows}`,
        { signal },
      );
      if (added.rows !== Math.min(limit, piece.rows)) throw damaged("Parquet");
      if (added.long > 0) throw longRow(added.long);
      const column = columns[added.column - 1]?.name;
      if (column !== undefined)
        throw new CorralError("file.separatorInList", {
          column,
          separator: spelling.multiSeparator ?? "",
        });
      rows += added.rows;
      size += added.bytes;
      refuseIfUnpacksTo(size, this.file);
      onRead?.((LOADING_SHARE * rows) / parquet.rows);
      if (rows >= limit) return size;
    }
    if (rows !== parquet.rows) throw damaged("Parquet");
    return size;
  }
}

/** With `wanted`, the other columns are left unread. */
export async function openParquetTable(
  stores: Stores,
  file: StoredFile,
  wanted: readonly string[] | undefined,
  spelling: Spelling,
  signal: AbortSignal | undefined,
): Promise<ParquetTable> {
  const parquet = await openParquet(file);
  const all = await describeColumns(stores.warehouse.home, parquet, { signal }).catch(explain);
  const find = (column: string): ParquetColumn => {
    const found = all.find(({ name }) => name === column);
    if (found) return found;
    throw new CorralError("import.unknownColumn", {
      column,
      columns: all
        .slice(0, 30)
        .map(({ name }) => name)
        .join(", "),
    });
  };
  const columns = wanted ? [...new Set(wanted)].map(find) : all;
  if (columns.length === 0) throw new CorralError("file.empty");
  const reader = new LineReader(stores, file, parquet, columns, signal);
  return {
    names: columns.map(({ name }) => name),
    lists: columns.filter(itemType).map(({ name }) => name),
    sample: () => reader.read({ decimalMark: spelling.decimalMark }, SAMPLE_ROWS),
    all: (onRead) => reader.read(spelling, Number.POSITIVE_INFINITY, onRead),
  };
}
