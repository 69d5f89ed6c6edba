import stringWidth from "string-width";
import type { Notice } from "#shared/notices";

/** Control characters, and the marks that reorder a line. */
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
const PROGRESS_INTERVAL_MS = 100;

let progressShownAt = 0;

/** Tags and values are anybody's text, and a terminal obeys the escape sequences in it. */
function harmless(text: string): string {
  return text.replace(
    UNPRINTABLE,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

export function formatShare(share: number | null): string {
  return share === null ? "–" : `${(share * 100).toFixed(1)}%`;
}

/** One line on a terminal's stderr, rewritten in place. */
export function showProgress(label: string, fraction?: number): void {
  if (process.stderr.isTTY && Date.now() - progressShownAt >= PROGRESS_INTERVAL_MS) {
    progressShownAt = Date.now();
    const percent =
      fraction === undefined ? "" : `${String(Math.floor(fraction * 100)).padStart(3)}%  `;
    // Wrapping is off meanwhile, since a wrapped line could not be rewritten.
    process.stderr.write(`\r\x1b[2K\x1b[?7l${percent}${harmless(label)}\x1b[?7h`);
  }
}

function clearProgress(): void {
  if (progressShownAt > 0) {
    progressShownAt = 0;
    process.stderr.write("\r\x1b[2K");
  }
}

/** For the person, as opposed to the result. */
export function tell(line: string): void {
  clearProgress();
  process.stderr.write(`${harmless(line)}\n`);
}

export function warn(warnings: readonly Notice[]): void {
  for (const { message } of warnings) {
    tell(`Warning: ${message}`);
  }
}

export function print(lines: readonly string[]): void {
  clearProgress();
  process.stdout.write(`${lines.map(harmless).join("\n")}\n`);
}

export interface Column<Row> {
  heading: string;
  cell(row: Row): string;
  numeric?: boolean;
}

export function table<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): string[] {
  const padded = columns.map(({ heading, cell, numeric }) => {
    const cells = [heading, ...rows.map((row) => harmless(cell(row)))];
    const widths = cells.map((text) => stringWidth(text));
    const widest = widths.reduce((a, b) => Math.max(a, b));
    return cells.map((text, line) => {
      const padding = " ".repeat(widest - (widths[line] ?? 0));
      return numeric ? padding + text : text + padding;
    });
  });
  return Array.from({ length: rows.length + 1 }, (_, line) =>
    padded
      .map((cells) => cells[line])
      .join("  ")
      .trimEnd(),
  );
}
