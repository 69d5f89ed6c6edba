import { CorralError } from "../../shared/errors";
import type { TableColumn } from "./column-types";
import { holdsIds } from "./column-types";
import type { WarehouseTable } from "./warehouse-table";

export type Use = "id" | "identifier" | "value" | "map" | "key" | "latest";

const FITS: Record<Use, (column: TableColumn) => boolean> = {
  id: (column) => column.shape === "value" && holdsIds(column),
  identifier: (column) => column.shape !== "map" && holdsIds(column),
  value: ({ shape }) => shape === "value" || shape === "array",
  map: ({ shape }) => shape === "map",
  key: ({ shape }) => shape === "value",
  latest: ({ shape }) => shape === "value",
};

export function requireColumn(table: WarehouseTable, name: string, use: Use): TableColumn {
  const column = table.column(name);
  if (!FITS[use](column)) {
    throw new CorralError("source.wrongType", { column: name, type: column.type, use });
  }
  return column;
}
