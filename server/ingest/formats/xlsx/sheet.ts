import { CorralError } from "#shared/errors";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import { damaged } from "../streams/bytes";
import { longRow, type Spelling } from "../streams/csv";
import { numberText } from "./numbers";
import { SharedStrings } from "./shared-strings";
import { readStyles, type Sheet, type Workbook } from "./workbook";
import { type Attributes, isCellText, type ReadPart, unescaped, walkXml } from "./xml";

/** A number stands for a shared string. Empty cells are holes. */
type Cells = (string | number | undefined)[];

// Excel stops at 1,048,576, which other programs do not.
const MOST_ROWS = 2 ** 24;

/** `C7` is in column 2. */
function columnOf(reference: string): number {
  let column = 0;
  for (let index = 0; reference.charCodeAt(index) >= 65; index++) {
    column = column * 26 + (reference.charCodeAt(index) & 31);
  }
  return column - 1;
}

/** The sheet's rows from the first, with empty ones where it has none. */
export async function* readSheetRows(
  read: ReadPart,
  workbook: Workbook,
  sheet: Sheet,
  spelling: Spelling,
): AsyncGenerator<Iterable<string[]>> {
  const styles = await readStyles(read, workbook);
  const strings = new SharedStrings(workbook.stringsPath ? read(workbook.stringsPath) : undefined);
  const finished: { row: number; cells: Cells }[] = [];
  let cells: Cells = [];
  let cell: Attributes = {};
  let row = 0;
  let column = -1;
  let characters = 0;
  let lastString = -1;
  let given = 0;
  let stored = "";
  let hasFormula = false;

  function cellValue(): string | number {
    switch (cell.t) {
      case "s":
        if (!/^\d+$/.test(stored)) throw damaged("XLSX");
        lastString = Math.max(lastString, Number(stored));
        return Number(stored);
      case "b":
        return /^(1|true)$/.test(stored) ? "TRUE" : "FALSE";
      case "n":
      case undefined:
        return numberText(stored, styles[Number(cell.s ?? 0)], workbook.countsFrom1904, spelling);
      default:
        return unescaped(stored);
    }
  }

  function closeCell(): void {
    if (stored === "" && hasFormula && cell.t !== "str") {
      throw new CorralError("file.formulaWithoutValue", { row, position: column + 1 });
    }
    if (stored === "") return;
    if (column >= IMPORT_LIMITS.columns)
      throw new CorralError("file.tooManyColumns", { limit: IMPORT_LIMITS.columns });
    cells[column] = cellValue();
  }

  const walk = walkXml(read(sheet.path), {
    open(name, attributes, parent) {
      if (name === "c" && parent === "row") {
        cell = attributes;
        column = cell.r === undefined ? column + 1 : columnOf(cell.r);
        if (column < 0 || cells[column] !== undefined) throw damaged("XLSX");
        stored = "";
        hasFormula = false;
      } else if (name === "f") hasFormula = true;
      else if (name === "row" && parent === "sheetData") {
        const next = Number(attributes.r ?? row + 1);
        if (!Number.isInteger(next) || next <= row || next > MOST_ROWS) throw damaged("XLSX");
        row = next;
        column = -1;
        characters = 0;
        cells = [];
      }
    },
    text(text, name, parent) {
      if (name !== "v" && !isCellText(name, parent)) return;
      stored += text;
      characters += text.length;
      if (characters > IMPORT_LIMITS.rowCharacters) throw longRow(row);
    },
    close(name) {
      if (name === "c") closeCell();
      else if (name === "row" && cells.length > 0) finished.push({ row, cells: cells.splice(0) });
    },
  });

  function* toRows(rows: typeof finished): Iterable<string[]> {
    for (const each of rows) {
      while (++given < each.row) yield [];
      let length = 0;
      yield Array.from(each.cells, (value) => {
        const text = typeof value === "number" ? strings.get(value) : (value ?? "");
        length += text.length;
        if (length > IMPORT_LIMITS.rowCharacters) throw longRow(each.row);
        return text;
      });
    }
  }

  for await (const _ of walk) {
    await strings.readUpTo(lastString);
    yield toRows(finished.splice(0));
  }
  await strings.readToEnd();
}
