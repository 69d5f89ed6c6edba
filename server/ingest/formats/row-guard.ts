import { IMPORT_LIMITS } from "#shared/limits/imports";
import { longRow } from "./streams/csv";

/** Refuses a row without end before the engine, which holds a whole row in memory, runs out of it. */
export class RowGuard {
  private isQuoted = false;
  /** The last character so far that is not a space, unless it is a quote that opened no cell. */
  private previous: string;
  private length = 0;
  private row = 1;

  constructor(
    private readonly delimiter: string,
    private readonly lineEnd: string,
    private readonly limit: number = IMPORT_LIMITS.rowCharacters,
  ) {
    this.previous = lineEnd;
  }

  check(text: string): void {
    const find = (character: string, from: number): number => {
      const index = text.indexOf(character, from);
      return index < 0 ? text.length : index;
    };
    const characterBefore = (index: number, lowest: number): string => {
      let before = index - 1;
      while (before >= lowest && text[before] === " ") before--;
      return before < lowest ? this.previous : text.charAt(before);
    };

    let rowStart = -this.length;
    let end = find(this.lineEnd, 0);
    for (let from = 0; from < text.length; ) {
      const quote = find('"', from);
      for (; end < quote; end = find(this.lineEnd, end + 1)) {
        if (this.isQuoted) continue;
        if (end - rowStart > this.limit) throw longRow(this.row);
        rowStart = end + 1;
        this.row++;
      }
      this.previous = characterBefore(quote, from);
      if (quote < text.length) this.passQuote();
      from = quote + 1;
    }
    this.length = text.length - rowStart;
    if (this.length > this.limit) throw longRow(this.row);
  }

  /** A doubled quote closes the cell and opens it again. One inside an unquoted cell is only text. */
  private passQuote(): void {
    const { previous } = this;
    const counts =
      this.isQuoted || previous === this.delimiter || previous === '"' || previous === this.lineEnd;
    if (counts) this.isQuoted = !this.isQuoted;
    this.previous = counts ? '"' : "";
  }
}
