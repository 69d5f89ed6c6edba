import { Box } from "@mantine/core";
import type { ReactNode } from "react";
import type { MetricResult, MetricRow } from "@/server/shared/metrics";
import { useChartColors } from "../../ui/charts/theme";
import { type Column, Rows } from "../../ui/rows";
import classes from "../event-analyses/analyses.module.css";
import { isNumeric, useMetricWords } from "./use-words";

interface ResultTableProps {
  result: Pick<MetricResult, "key" | "columns" | "rankBy">;
  rows: readonly MetricRow[];
  empty: string;
  action?: Column<MetricRow> | undefined;
}

export function ResultTable({ result, rows, empty, action }: ResultTableProps): ReactNode {
  const { key, columns, rankBy } = result;
  const words = useMetricWords();
  const [colour] = useChartColors().series;
  const scoreOf = ({ values }: MetricRow): number => Math.max(0, Number(values[rankBy ?? ""]) || 0);
  const largest = Math.max(0, ...rows.map(scoreOf));
  const rank: Column<MetricRow> = {
    heading: "#",
    width: 56,
    cell: (row) => <Box style={{ whiteSpace: "nowrap" }}>{row.rank}</Box>,
  };
  return (
    // Many columns scroll sideways, which a keyboard must be able to do too.
    <Box style={{ overflowX: "auto" }} tabIndex={0}>
      <Rows
        rows={rows}
        keyOf={(_, place) => place}
        empty={empty}
        columns={[
          ...(rankBy ? [rank] : []),
          {
            heading: key.name,
            cell: (row) => (
              <Box miw={rankBy ? 200 : 90}>
                {words.cell(row.key, key)}
                {largest > 0 && (
                  <div
                    className={classes.bar}
                    style={{ width: `${(100 * scoreOf(row)) / largest}%`, background: colour }}
                  />
                )}
              </Box>
            ),
          },
          ...columns.map((column): Column<MetricRow> => {
            const textOf = ({ values }: MetricRow): string =>
              words.cell(values[column.name], column);
            return isNumeric(column)
              ? { heading: column.name, kind: "number", width: 110, cell: textOf }
              : { heading: column.name, cell: (row) => <Box miw={90}>{textOf(row)}</Box> };
          }),
          ...(action ? [action] : []),
        ]}
      />
    </Box>
  );
}
