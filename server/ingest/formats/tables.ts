// Each format as delimited text.

import type { Stores } from "#kernel/stores";
import { decode } from "#platform/files/decode";
import { CorralError } from "#shared/errors";
import type { FileFormat, Reading } from "#shared/imports";
import { foldName } from "#shared/text";
import { findLayout, type SpacedLayout } from "./aligned";
import { convert, convertOnce } from "./convert";
import { findDelimiter, readStart, type Start } from "./head";
import { looksLikeJson } from "./json";
import { openParquetTable } from "./parquet/rows";
import {
  type Bytes,
  damaged,
  type OnRead,
  type StoredFile,
  withinUnpackedLimit,
} from "./streams/bytes";
import type { Spelling } from "./streams/csv";
import type { Sheet, Workbook } from "./xlsx/workbook";
import type { ReadPart } from "./xlsx/xml";

export interface Table {
  readonly format: FileFormat;
  readonly delimiter: string;
  readonly start: Start;
  /** Set if the format names its columns apart from its rows. */
  readonly names?: readonly string[] | undefined;
  /** The columns whose cells are lists. */
  readonly lists?: readonly string[];
  /** The header's row, from 1, if that is already known. */
  readonly headerRow?: number;
  text(onRead?: OnRead): AsyncIterable<string>;
}

export interface Opening {
  readonly stores: Stores;
  readonly file: StoredFile;
  readonly reading: Reading & Spelling;
  readonly encoding: string;
  /** Whether there is time to look through the whole file for its columns. */
  readonly isThorough: boolean;
  readonly signal: AbortSignal | undefined;
}

const QUICK_SURVEY_CHARACTERS = 8 * 2 ** 20;

function spellingOf({ decimalMark, multiSeparator }: Spelling): Spelling {
  return { decimalMark, multiSeparator };
}

async function openJson(
  bytes: Bytes,
  { file, reading, encoding, isThorough, signal }: Opening,
): Promise<Table> {
  const characters = isThorough ? Number.POSITIVE_INFINITY : QUICK_SURVEY_CHARACTERS;
  const wanted = reading.columns?.map((name) => name.trim());
  const survey = await convertOnce(
    "jsonSurvey",
    { encoding, characters, wanted },
    () => bytes(),
    signal,
  );
  if (survey.keys?.length === 0) throw new CorralError("file.empty");
  const columns = { ...survey, isSelection: wanted !== undefined };
  const textWith = (spelling: Spelling, onRead?: OnRead): AsyncIterable<string> =>
    withinUnpackedLimit(
      convert("json", { encoding, columns, spelling }, () => bytes(onRead), signal),
      file,
    );
  return {
    format: "json",
    delimiter: ",",
    start: await readStart(textWith({ decimalMark: reading.decimalMark })),
    names: survey.keys,
    lists: survey.lists,
    text: (onRead) => textWith(spellingOf(reading), onRead),
  };
}

async function openSpaced(
  bytes: Bytes,
  layout: SpacedLayout,
  { file, reading, encoding, signal }: Opening,
): Promise<Table> {
  const text: Table["text"] = (onRead) =>
    withinUnpackedLimit(
      convert("spaced", { encoding, layout }, () => bytes(onRead), signal),
      file,
    );
  const headerRow = reading.columns ? undefined : layout.firstLine + 1;
  return { format: "spaced", delimiter: ",", start: await readStart(text()), headerRow, text };
}

export async function openText(bytes: Bytes, opening: Opening): Promise<Table> {
  const { reading, encoding } = opening;
  const { columns, headerRow } = reading;
  const text: Table["text"] = (onRead) => decode(bytes(onRead), encoding);
  const start = await readStart(text());
  if (start.text.includes("\0")) throw new CorralError("file.notText");
  if (reading.delimiter === undefined && looksLikeJson(start.text)) return openJson(bytes, opening);

  const isDeclared = reading.delimiter === " ";
  const found = reading.delimiter === undefined ? findDelimiter(start) : undefined;
  if (isDeclared || (found?.splitsFirstRow === false && columns?.length !== 1)) {
    const hints = { columns: headerRow ? undefined : columns?.length, headerRow, isDeclared };
    const layout = findLayout(start.text, start.isWholeFile, hints);
    // Under a title, delimited rows may well have spaces in the same places.
    const isLikelier = !found?.delimiter || (layout?.firstLine === 0 && layout.cut !== "space");
    if (layout && isLikelier) return openSpaced(bytes, layout, opening);
    if (isDeclared) throw new CorralError("file.notAligned");
  }
  return {
    format: "delimited",
    delimiter: reading.delimiter ?? found?.delimiter ?? ",",
    start,
    text,
  };
}

function partReader(
  parts: ReadonlyMap<string, Bytes>,
  watched?: string,
  onRead?: OnRead,
): ReadPart {
  return (path) => {
    const bytes = parts.get(path);
    if (!bytes) throw damaged("XLSX");
    return bytes(path === watched ? onRead : undefined);
  };
}

export function openWorkbook(
  parts: ReadonlyMap<string, Bytes>,
  signal?: AbortSignal,
): Promise<Workbook> {
  return convertOnce("workbook", {}, partReader(parts), signal);
}

function chooseSheet({ sheets }: Workbook, chosen: string | undefined): Sheet {
  if (sheets.length === 0) throw new CorralError("file.empty");
  const [sheet, another] = sheets.filter(({ name, isHidden }) =>
    chosen === undefined ? !isHidden : foldName(name) === foldName(chosen),
  );
  if (sheet && !another) return sheet;
  const names = sheets
    .slice(0, 30)
    .map(({ name }) => name)
    .join(", ");
  throw chosen === undefined
    ? new CorralError("file.whichSheet", { sheets: names })
    : new CorralError("file.unknownSheet", { sheet: chosen, sheets: names });
}

export async function openSheet(
  parts: ReadonlyMap<string, Bytes>,
  { file, reading, signal }: Opening,
): Promise<Table> {
  const workbook = await openWorkbook(parts, signal);
  const sheet = chooseSheet(workbook, reading.sheet);
  const input = { workbook, sheet, spelling: spellingOf(reading) };
  const text: Table["text"] = (onRead) =>
    withinUnpackedLimit(
      convert("sheet", input, partReader(parts, sheet.path, onRead), signal),
      file,
    );
  return { format: "xlsx", delimiter: ",", start: await readStart(text()), text };
}

export async function openParquet({ stores, file, reading, signal }: Opening): Promise<Table> {
  const { names, lists, sample, all } = await openParquetTable(
    stores,
    file,
    reading.columns,
    spellingOf(reading),
    signal,
  );
  // Parquet's text is UTF-8 whatever the workspace's files are, but a column of raw bytes may be anything.
  const encoding = reading.encoding ?? "utf-8";
  const start = await readStart(decode(sample(), encoding));
  return {
    format: "parquet",
    delimiter: ",",
    start,
    names,
    lists,
    text: (onRead) => decode(all(onRead), encoding),
  };
}
