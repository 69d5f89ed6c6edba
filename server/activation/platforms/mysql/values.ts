// How a member's values are held in MySQL, and which cannot be.

import type { Column, Member } from "../kit/tables/database";

/** InnoDB's longest key has 3,072 bytes, and a character may take four. */
export const LONGEST_ID = 768;
/** The most digits that a DECIMAL has, before and after the point together, are 65. */
const [WHOLE_DIGITS, DECIMALS] = [35, 30];
const FITS_DECIMAL = new RegExp(`^-?0*\\d{1,${WHOLE_DIGITS}}(\\.\\d{1,${DECIMALS}}0*)?$`);

/** As `information_schema` spells them. */
const TYPES = {
  choice: "mediumtext",
  number: `decimal(${WHOLE_DIGITS + DECIMALS},${DECIMALS})`,
  date: "date",
  boolean: "tinyint(1)",
} as const;

export function typeOf({ kind, multiple }: Column): string {
  return multiple ? "json" : TYPES[kind];
}

/** In MariaDB, JSON is another name for LONGTEXT. */
export function hasType(column: Column, type: string): boolean {
  return type === typeOf(column) || (column.multiple && type === "longtext");
}

/** Numbers in a list are strings, because MySQL would keep a JSON number as a double. */
export function toValue({ kind, multiple }: Column, texts: readonly string[] = []): string | null {
  const [first] = texts;
  if (first === undefined) return null;
  if (kind !== "boolean") return multiple ? JSON.stringify(texts) : first;
  return multiple ? `[${texts.join(",")}]` : String(Number(first === "true"));
}

/** Even in strict mode, the server rounds decimals and drops spaces at the end of a long text. */
export function findInexact(columns: readonly Column[], { id, cells }: Member): string | undefined {
  if (id.length > LONGEST_ID && [...id].length > LONGEST_ID)
    return `The ID is longer than the ${LONGEST_ID} characters that a key of MySQL holds`;
  const inexact = columns.find(
    ({ kind, multiple }, place) =>
      kind === "number" && !multiple && !FITS_DECIMAL.test(cells[place]?.[0] ?? "0"),
  );
  return (
    inexact &&
    `${inexact.name} has more digits than MySQL holds: ${WHOLE_DIGITS} before the point and ${DECIMALS} after`
  );
}
