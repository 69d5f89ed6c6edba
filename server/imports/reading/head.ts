import { parse } from "csv-parse/sync";
import { CorralError } from "../../shared/errors";
import { IMPORT_LIMITS, type Reading } from "../../shared/imports";

/** The start of a delimited file, and what it says about the rest. */
export interface Head {
  readonly delimiter: string;
  /** Trimmed. A column with no heading has an empty name. */
  readonly columns: readonly string[];
  /** Cells in the header, counting empty ones after the last name. */
  readonly width: number;
  /** The rows before the first data row, and their size as UTF-8. */
  readonly rowsBefore: number;
  readonly bytesBefore: number;
  /** Rows with text in them above the header, such as a title. */
  readonly titleRows: number;
  readonly sample: readonly string[][];
}

interface Row {
  readonly record: string[];
  readonly info: { readonly bytes: number; readonly records: number };
}

const DELIMITERS = [",", ";", "\t", "|"];
const SAMPLE_ROWS = 1000;
const SEPARATOR_HINT = /^"?sep=(.)"?[,;\t]*(\r\n|\r|\n)/i;

function filledCells({ record }: Row): number {
  return record.filter((cell) => cell.trim() !== "").length;
}

function readRows(text: string, delimiter: string, isWholeFile: boolean): Row[] {
  const rows = parse(text, {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    info: true,
    to: SAMPLE_ROWS,
    ltrim: delimiter !== "\t",
    relax_quotes: true,
    relax_column_count: true,
    // The text may stop inside a quoted cell. The import itself reports a quote that never closes.
    skip_records_with_error: true,
  }) as unknown as Row[];
  return (isWholeFile ? rows : rows.slice(0, -1)).filter((row) => filledCells(row) > 0);
}

/** The commonest number of cells, and the share of the rows that have it. */
function usualWidth(rows: readonly Row[]): { width: number; share: number } {
  const counts = new Map<number, number>();
  for (const { record } of rows) counts.set(record.length, (counts.get(record.length) ?? 0) + 1);
  const [width = 0, count = 0] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
  return { width, share: count / Math.max(1, rows.length) };
}

function findHeader(rows: readonly Row[]): number {
  const { width } = usualWidth(rows);
  const fullest = Math.min(width, Math.max(...rows.map(filledCells)));
  // A data frame leaves the heading of its index blank, whereas a title starts in the first cell.
  const hasIndex = (row: Row): boolean =>
    row.record.length === width && row.record[0] === "" && filledCells(row) === width - 1;
  return Math.max(
    0,
    rows.findIndex((row) => filledCells(row) > fullest / 2 || hasIndex(row)),
  );
}

/** The delimiter that splits the first rows most evenly. */
function chooseDelimiter(text: string, isWholeFile: boolean): string {
  const [best, second] = DELIMITERS.map((delimiter) => {
    const rows = readRows(text, delimiter, isWholeFile);
    const splitsFirstRow = Number((rows[0]?.record.length ?? 0) > 1);
    const { width, share } = usualWidth(rows);
    return { delimiter, width, score: width > 1 ? share + splitsFirstRow : splitsFirstRow / 2 };
  })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || b.width - a.width);
  if (best && second && best.score === second.score && best.width === second.width) {
    const [first, other] = [best, second].map(({ delimiter }) => JSON.stringify(delimiter));
    throw new CorralError("file.ambiguousDelimiter", { first: first ?? "", other: other ?? "" });
  }
  return best?.delimiter ?? ",";
}

export function readHead(
  start: string,
  isWholeFile: boolean,
  reading: Pick<Reading, "delimiter" | "columns">,
): Head {
  if (start.includes("\0")) throw new CorralError("file.notText");
  const [hint = "", hinted] = SEPARATOR_HINT.exec(start) ?? [];
  const text = start.slice(hint.length);
  const delimiter =
    reading.delimiter ??
    DELIMITERS.find((each) => each === hinted) ??
    chooseDelimiter(text, isWholeFile);

  const rows = readRows(text, delimiter, isWholeFile);
  if (rows.length === 0)
    throw new CorralError(text.trim() === "" ? "file.empty" : "file.noRowEnds");
  const headerIndex = reading.columns ? -1 : findHeader(rows);
  const header = rows[headerIndex];
  const cells = (reading.columns ?? header?.record ?? []).map((name) => name.trim());
  if (cells.length > IMPORT_LIMITS.columns) {
    throw new CorralError("file.tooManyColumns", { limit: IMPORT_LIMITS.columns });
  }
  return {
    delimiter,
    columns: cells.slice(0, cells.findLastIndex((name) => name !== "") + 1),
    width: cells.length,
    rowsBefore: header?.info.records ?? 0,
    bytesBefore: Buffer.byteLength(hint) + (header?.info.bytes ?? 0),
    titleRows: Math.max(0, headerIndex),
    sample: rows.slice(headerIndex + 1).map(({ record }) => record),
  };
}
