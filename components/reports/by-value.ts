import type { TgiReport, TgiRow } from "@/server/shared/reports";

/** One value of a tag, with a row for each audience in the report's order. */
export interface ValueRows {
  first: TgiRow;
  rows: (TgiRow | undefined)[];
}

export function byValue({ audiences, rows }: TgiReport): ValueRows[] {
  const values = new Map<string, ValueRows>();
  for (const row of rows) {
    const entry = values.get(row.value) ?? { first: row, rows: audiences.map(() => undefined) };
    entry.rows[audiences.findIndex(({ id }) => id === row.audienceId)] = row;
    values.set(row.value, entry);
  }
  return [...values.values()];
}
