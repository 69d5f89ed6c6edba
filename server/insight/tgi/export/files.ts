import { stringify } from "csv-stringify/sync";
import writeWorkbook, { type Cell as WorkbookCell } from "write-excel-file/node";
import { CorralError } from "#shared/errors";
import { translateNotice } from "#shared/notices";
import { TGI_LIMITS } from "#shared/reports";
import { allTables, type Cell, type Column, type Contents, changeTable, rowTables } from "./tables";
import { type Locale, word } from "./words";

const ROWS_PER_CHUNK = 2000;

/** A spreadsheet would run text that starts with = or @, but a negative number is only a number. */
const cast = {
  string: (value: string) => ({ value, escape_formulas: !/^[+-]?[\d.,]+$/.test(value) }),
};

/** A CSV file has one set of columns: the changes if runs are compared, or else findings and values. */
export function* writeCsv(contents: Contents, locale: Locale): Iterable<Buffer> {
  const { comparison } = contents;
  const tables = comparison ? [changeTable(comparison, locale)] : rowTables(contents, locale);
  const headings = tables[0]?.columns.map(({ heading }) => heading) ?? [];
  // Without the mark, Excel reads UTF-8 as the local code page.
  yield Buffer.from(stringify([[word("section", locale), ...headings]], { bom: true }));
  for (const { name, rows } of tables) {
    for (let start = 0; start < rows.length; start += ROWS_PER_CHUNK) {
      const chunk = rows.slice(start, start + ROWS_PER_CHUNK).map((row) => [name, ...row]);
      yield Buffer.from(stringify(chunk, { cast }));
    }
  }
  // The warnings come last, in the column of notes, since the file has no other place for them.
  const notes = (comparison ?? contents.values).warnings.map((warning) => [
    word("about", locale),
    ...headings.map((heading) =>
      heading === word("note", locale) ? translateNotice(warning, locale) : null,
    ),
  ]);
  yield Buffer.from(stringify(notes, { cast }));
}

/** Text is typed and formatted as text, so it is no formula even after someone edits the cell. */
function toWorkbookCell(value: Cell, column: Column | undefined): WorkbookCell {
  if (value === null || value === "") return null;
  return typeof value === "string"
    ? { value, type: String, format: "@" }
    : { value, type: Number, format: column?.format };
}

/** A workbook is built in memory, hence its limit. */
export function writeXlsx(contents: Contents, locale: Locale): Promise<Buffer> {
  const tables = allTables(contents, locale);
  const rows = tables.reduce((total, table) => total + table.rows.length, 0);
  if (rows > TGI_LIMITS.workbookRows) {
    throw new CorralError("tgi.workbookTooLarge", { rows, limit: TGI_LIMITS.workbookRows });
  }
  const sheets = tables.map(({ name, columns, rows: own }) => ({
    sheet: name,
    stickyRowsCount: 1,
    columns: columns.map(({ width }) => ({ width })),
    data: [
      columns.map(
        ({ heading }): WorkbookCell => ({ value: heading, type: String, fontWeight: "bold" }),
      ),
      ...own.map((row) => row.map((cell, index) => toWorkbookCell(cell, columns[index]))),
    ],
  }));
  return writeWorkbook(sheets).toBuffer();
}
