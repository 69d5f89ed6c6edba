import type { Run } from "#engine/layers/run";
import { type FileOrder, writeLineFiles } from "./line-files";
import type { StoredFile } from "./store";
import { type TagColumns, writeTableFile } from "./table-file";

export function writeFiles(
  run: Run,
  order: FileOrder,
  columns?: TagColumns,
): Promise<StoredFile[]> {
  const { container } = order.layout.preset;
  return container.kind === "lines"
    ? writeLineFiles(run, order, container)
    : writeTableFile(run, order, container, columns);
}

export function linesIn(files: readonly { lines: number }[]): number {
  return files.reduce((total, { lines }) => total + lines, 0);
}
