// Files in the formats that imports read.
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import { strToU8, zipSync } from "fflate";

/** Written by DuckDB, which shares no code with the engine that reads it. */
export async function parquetOf(select: string, options = "COMPRESSION snappy"): Promise<Buffer> {
  const directory = await mkdtemp(join(tmpdir(), "corral-parquet-"));
  const path = join(directory, "table.parquet");
  const instance = await DuckDBInstance.create(":memory:", { threads: "1" });
  try {
    await (await instance.connect()).run(
      `COPY (${select}) TO '${path}' (FORMAT parquet, ${options})`,
    );
    return await readFile(path);
  } finally {
    instance.closeSync();
    await rm(directory, { recursive: true });
  }
}

interface WorkbookParts {
  /** What goes inside each of these elements, as XML. */
  sheetData: string;
  sst?: string;
  styleSheet?: string;
  workbook?: string;
}

/** The files inside a workbook of one sheet, for what no library would write. */
export function workbookParts({
  sheetData,
  sst = "",
  styleSheet = "",
  workbook = "",
}: WorkbookParts): Record<string, Uint8Array> {
  const relate = (targets: Record<string, string>): string =>
    `<Relationships>${Object.entries(targets)
      .map(
        ([type, path]) =>
          `<Relationship Id="${type}" Type="relationships/${type}" Target="${path}"/>`,
      )
      .join("")}</Relationships>`;
  const parts = {
    "_rels/.rels": relate({ officeDocument: "xl/workbook.xml" }),
    "xl/_rels/workbook.xml.rels": relate({
      worksheet: "/xl/sheet.xml",
      sharedStrings: "strings.xml",
      styles: "styles.xml",
    }),
    "xl/workbook.xml": `<workbook>${workbook}<sheets><sheet name="Only" r:id="worksheet"/></sheets></workbook>`,
    "xl/sheet.xml": `<x:worksheet><x:sheetData>${sheetData}</x:sheetData></x:worksheet>`,
    "xl/strings.xml": `<sst>${sst}</sst>`,
    "xl/styles.xml": `<styleSheet>${styleSheet}</styleSheet>`,
  };
  return Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)]));
}

export function workbookOf(parts: WorkbookParts): Uint8Array {
  return zipSync(workbookParts(parts), { level: 1 });
}
