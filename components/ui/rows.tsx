import { Table, VisuallyHidden } from "@mantine/core";
import type { Key, ReactNode } from "react";
import { Hint } from "./text";

export interface Column<Row> {
  heading: string;
  /** `actions` have a heading for screen readers only. */
  kind?: "number" | "actions";
  width?: number | string;
  cell(row: Row): ReactNode;
}

interface RowsProps<Row> {
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  keyOf(row: Row, index: number): Key;
  /** Said in place of a table with no rows. */
  empty?: string;
  /** Keeps the columns to their widths, so that a cell can cut a long text short. */
  fixed?: boolean;
}

/** A plain table. */
export function Rows<Row>({ rows, columns, keyOf, empty, fixed }: RowsProps<Row>): ReactNode {
  if (rows.length === 0) {
    return <Hint size="sm">{empty}</Hint>;
  }
  return (
    <Table verticalSpacing={8} layout={fixed ? "fixed" : undefined}>
      <Table.Thead>
        <Table.Tr>
          {columns.map(({ heading, kind, width }) => (
            <Table.Th key={heading} w={width} ta={kind && "right"} style={{ whiteSpace: "nowrap" }}>
              {kind === "actions" ? <VisuallyHidden>{heading}</VisuallyHidden> : heading}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map((row, index) => (
          <Table.Tr key={keyOf(row, index)}>
            {columns.map(({ heading, kind, cell }) => (
              <Table.Td
                key={heading}
                ta={kind && "right"}
                style={
                  kind
                    ? { whiteSpace: "nowrap", fontVariantNumeric: "tabular-nums" }
                    : { overflowWrap: "anywhere" }
                }
              >
                {cell(row)}
              </Table.Td>
            ))}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
