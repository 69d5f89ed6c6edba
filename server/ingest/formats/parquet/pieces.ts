// The engine decodes Parquet, but holds in memory all of a file that is sent to it, so it is sent small files of a few row groups each.
import { buffer } from "node:stream/consumers";
import { CorralError } from "#shared/errors";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import { damaged, refuseIfUnpacksTo, type StoredFile } from "../streams/bytes";
import {
  integer,
  listOfStructs,
  readInteger,
  readList,
  readStruct,
  readText,
  STRUCT,
  type Struct,
  struct,
  type Value,
} from "./thrift";

// The numbers of the fields in parquet.thrift.
const FILE = { version: 1, schema: 2, rows: 3, rowGroups: 4, createdBy: 6 };
const NODE = { name: 4, convertedType: 6, logicalType: 10 };
const TIME = { converted: [7, 8], logical: 7 };
const GROUP = { columns: 1, unpackedSize: 2, rows: 3 };
const CHUNK = { offset: 2, metadata: 3 };
const COLUMN = { size: 7, dataOffset: 9, dictionaryOffset: 11 };
/** Of a column's metadata, those that describe its pages. Statistics and indexes are left behind. */
const COLUMN_KEPT = [1, 2, 3, 4, 5, 6, 7, 13];

const MAGIC = Buffer.from("PAR1");
const TAIL_BYTES = 8;
const PIECE_BYTES = 16 * 2 ** 20;
const MOST_ROW_GROUPS = 200_000;
const MOST_SCHEMA_NODES = 10 * IMPORT_LIMITS.columns;

interface RowGroup {
  readonly start: number;
  readonly end: number;
  readonly rows: number;
  /** Its entry in the footer of a file that has its bytes at `position`. */
  movedTo(position: number): Value;
}

interface Piece {
  readonly rows: number;
  bytes(): AsyncIterable<Uint8Array>;
}

export interface ParquetFile {
  readonly rows: number;
  /** A file with the same columns and no rows. */
  readonly empty: Buffer;
  /** The names of the fields that hold a time of day. */
  readonly timesOfDay: readonly string[];
  pieces(): Iterable<Piece>;
}

function only(fields: Struct, ids: readonly number[]): [number, Value][] {
  return [...fields].filter(([id]) => ids.includes(id));
}

function readRowGroup(value: Value, file: StoredFile): RowGroup {
  const group = readStruct(value);
  const chunks = readList(group.get(GROUP.columns), MOST_SCHEMA_NODES).map((chunk) => {
    const column = readStruct(readStruct(chunk).get(CHUNK.metadata));
    // Some writers give 0 for a page that is not there.
    const offsets = only(column, [COLUMN.dataOffset, COLUMN.dictionaryOffset])
      .map(([id, offset]) => [id, readInteger(offset)] as const)
      .filter(([, offset]) => offset > 0);
    const start = Math.min(...offsets.map(([, offset]) => offset));
    return { column, offsets, start, end: start + readInteger(column.get(COLUMN.size)) };
  });
  const start = Math.min(...chunks.map((chunk) => chunk.start));
  const end = Math.max(...chunks.map((chunk) => chunk.end));
  if (!(start < end && end <= file.size)) throw damaged("Parquet");
  if (
    Math.max(end - start, readInteger(group.get(GROUP.unpackedSize))) > IMPORT_LIMITS.rowGroupBytes
  ) {
    throw new CorralError("file.largeRowGroup", { limit: IMPORT_LIMITS.rowGroupBytes / 2 ** 30 });
  }
  return {
    start,
    end,
    rows: readInteger(group.get(GROUP.rows)),
    movedTo(position) {
      const moved = chunks.map(({ column, offsets }) => {
        const shifted = offsets.map(
          ([id, offset]) => [id, integer(offset - start + position)] as const,
        );
        return struct([
          [CHUNK.offset, integer(0)],
          [CHUNK.metadata, struct([...only(column, COLUMN_KEPT), ...shifted])],
        ]);
      });
      return struct([
        [GROUP.columns, listOfStructs(moved)],
        ...only(group, [GROUP.unpackedSize, GROUP.rows]),
      ]);
    },
  };
}

async function readFooter(file: StoredFile): Promise<Struct> {
  const before = async (end: number, length: number): Promise<Buffer> => {
    if (length === 0 || end - length < MAGIC.length) throw damaged("Parquet");
    return buffer(await file.read({ start: end - length, end: end - 1 }));
  };
  const tail = await before(file.size, TAIL_BYTES);
  if (!tail.subarray(4).equals(MAGIC)) throw damaged("Parquet");
  const length = tail.readUInt32LE();
  if (length > IMPORT_LIMITS.parquetFooterBytes) {
    throw new CorralError("file.largeFooter", {
      limit: IMPORT_LIMITS.parquetFooterBytes / 2 ** 20,
    });
  }
  return readStruct({ type: STRUCT, bytes: await before(file.size - TAIL_BYTES, length) });
}

function findTimesOfDay(footer: Struct): string[] {
  return readList(footer.get(FILE.schema), MOST_SCHEMA_NODES).flatMap((value) => {
    const node = readStruct(value);
    const converted = node.get(NODE.convertedType);
    const logical = node.get(NODE.logicalType);
    const isTime = logical
      ? readStruct(logical).has(TIME.logical)
      : converted && TIME.converted.includes(readInteger(converted));
    return isTime ? readText(node.get(NODE.name)) : [];
  });
}

function sumOf(groups: readonly RowGroup[]): number {
  return groups.reduce((total, { rows }) => total + rows, 0);
}

export async function openParquet(
  file: StoredFile,
  pieceBytes = PIECE_BYTES,
): Promise<ParquetFile> {
  const footer = await readFooter(file);
  const entries = readList(footer.get(FILE.rowGroups), MOST_ROW_GROUPS);
  const rows = readInteger(footer.get(FILE.rows));
  // A row takes at least a character and a line end.
  refuseIfUnpacksTo(2 * rows, file);

  function ending(groups: readonly RowGroup[]): Buffer {
    let position = MAGIC.length;
    const moved = groups.map((group) => {
      const entry = group.movedTo(position);
      position += group.end - group.start;
      return entry;
    });
    const { bytes } = struct([
      ...only(footer, [FILE.version, FILE.schema, FILE.createdBy]),
      [FILE.rows, integer(sumOf(groups))],
      [FILE.rowGroups, listOfStructs(moved)],
    ]);
    const length = Buffer.alloc(4);
    length.writeUInt32LE(bytes.length);
    return Buffer.concat([bytes, length, MAGIC]);
  }

  const pieceOf = (groups: readonly RowGroup[]): Piece => ({
    rows: sumOf(groups),
    async *bytes() {
      yield MAGIC;
      for (const { start, end } of groups) yield* await file.read({ start, end: end - 1 });
      yield ending(groups);
    },
  });

  function* pieces(): Iterable<Piece> {
    let groups: RowGroup[] = [];
    let size = 0;
    for (const entry of entries) {
      if (readInteger(readStruct(entry).get(GROUP.rows)) === 0) continue;
      const group = readRowGroup(entry, file);
      groups.push(group);
      // An entry, once read, takes far more memory than its bytes.
      size += group.end - group.start + 16 * entry.bytes.length;
      if (size < pieceBytes) continue;
      yield pieceOf(groups);
      groups = [];
      size = 0;
    }
    if (groups.length > 0) yield pieceOf(groups);
  }
  return {
    rows,
    empty: Buffer.concat([MAGIC, ending([])]),
    timesOfDay: findTimesOfDay(footer),
    pieces,
  };
}
