import type { TgiReport, TgiRow } from "@/server/shared/reports";

/** One value, with a row for each audience in the order given. */
export interface ValueRows {
  key: string;
  first: TgiRow;
  rows: (TgiRow | undefined)[];
}

export function byValue(audiences: TgiReport["audiences"], rows: readonly TgiRow[]): ValueRows[] {
  const values = new Map<string, ValueRows>();
  for (const row of rows) {
    const key = JSON.stringify([row.tag, row.value]);
    const entry = values.get(key) ?? { key, first: row, rows: audiences.map(() => undefined) };
    entry.rows[audiences.findIndex(({ id }) => id === row.audienceId)] = row;
    values.set(key, entry);
  }
  return [...values.values()];
}
