import type { PreviewTable } from "@/server/shared/imports";
import { type MatchRates, MOST_COLUMNS_RATED } from "@/server/shared/matching";

type Rate = MatchRates["columns"][number];

const LEAST_SHARE = 0.1;

/** The columns that users could be found by: their heading or their cells suggest a type that somebody has. */
export function findKeyColumns(
  { columns, rows }: PreviewTable,
  loadedTypes: readonly string[],
): Pick<Rate, "column" | "type">[] {
  const holdsAddresses = (index: number): boolean =>
    2 * rows.filter((row) => /\S@\S+\.\S/.test(row[index] ?? "")).length > rows.length;
  return columns
    .flatMap(({ name, likelyIdentifier }, index) => {
      const type = likelyIdentifier ?? (holdsAddresses(index) ? "email" : "");
      return name !== "" && loadedTypes.includes(type.split(":")[0] ?? "")
        ? { column: name, type }
        : [];
    })
    .slice(0, MOST_COLUMNS_RATED);
}

/** The best column, if it finds a fair share of the rows, and over twice as many as the IDs do. */
export function chooseOffer({ rows, known, columns }: MatchRates): Rate | undefined {
  const [best] = columns.toSorted((left, right) => right.matched - left.matched);
  return best && best.matched >= LEAST_SHARE * rows && best.matched > 2 * known ? best : undefined;
}
