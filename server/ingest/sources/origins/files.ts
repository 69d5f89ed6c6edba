import { withWorkbench } from "#engine/layers/workbench";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { tidyLooseFiles } from "#kernel/uploads/loose";
import { discardUploads } from "#kernel/uploads/retention";
import { storeUpload } from "#kernel/uploads/uploads";
import { linesOf } from "#platform/warehouse/lines";
import { join, sql } from "#platform/warehouse/sql";
import { CorralError, isRefusal } from "#shared/errors";
import { notice } from "#shared/notices";
import type { OriginOf } from "#shared/origins";
import { foldHeading } from "#shared/text";
import { listCell, type Page, ROWS_PER_READ, type Row } from "../../connectors/rows";
import type { Bucket, StoredObject } from "../../connectors/s3";
import { openTableFile } from "../../formats/file";
import { warnOfFooter } from "../../imports/footer";
import { stageFile } from "../../imports/stage-file";
import { cellColumn, cellValues } from "../../imports/staged";
import type { Rejection } from "./stream";

const MOST_OBJECTS = 200_000;
const LIST_SEPARATOR = "|";

function folderOf(key: string): string {
  return key.slice(0, key.lastIndexOf("/") + 1);
}

/** The files that are complete, in the order of their names. Spark and Hive begin their own with `_` or `.`. */
export async function listReadyFiles(
  bucket: Bucket,
  { prefix, suffix, marker, newestOnly }: OriginOf<"s3">,
): Promise<StoredObject[]> {
  const files = [] as StoredObject[];
  const marked = new Set<string>();
  let seen = 0;
  for await (const object of bucket.list(prefix)) {
    if (++seen > MOST_OBJECTS)
      throw new CorralError("source.tooManyFiles", { limit: MOST_OBJECTS });
    const { key, bytes } = object;
    const isHidden = /(^|\/)[_.]/.test(key.slice(folderOf(prefix).length));
    if (key === folderOf(key) + marker) marked.add(folderOf(key));
    else if (bytes > 0 && key.endsWith(suffix) && !isHidden) files.push(object);
  }
  const ready = files.filter(({ key }) => marker === undefined || marked.has(folderOf(key)));
  if (!newestOnly) return ready;
  const newest = ready
    .map(({ key }) => folderOf(key))
    .sort()
    .at(-1);
  return ready.filter(({ key }) => folderOf(key) === newest);
}

/** A failure names the file. */
export async function withUpload<Result>(
  stores: Stores,
  bucket: Bucket,
  object: StoredObject,
  work: (uploadId: string) => Promise<Result>,
): Promise<Result> {
  const { id } = await storeUpload(stores, object.key, await bucket.read(object));
  try {
    return await work(id);
  } catch (cause) {
    if (!isRefusal(cause)) throw cause;
    throw new CorralError("source.badFile", { file: object.key, reason: cause.message }, { cause });
  } finally {
    await stores.db.$transaction((transaction) => discardUploads(transaction, { id }));
    await tidyLooseFiles(stores);
  }
}

/** Hands over the source's columns of each sound row, and says what it left out. */
export async function readUploadedRows(
  stores: Stores,
  { columns, reading, idColumn = "" }: OriginOf<"s3"> & { idColumn?: string | undefined },
  uploadId: string,
  signal: AbortSignal,
  take: (page: Page) => Promise<void>,
  note?: (row: Row, isSound: boolean) => void,
): Promise<Omit<Rejection, "place">[]> {
  const file = await openTableFile(stores, { ...reading, uploadId }, { signal, isThorough: true });
  const names = file.head.columns;
  const folded = names.map(foldHeading);
  const cells = columns.map(({ name, type }) => {
    const index = folded.indexOf(foldHeading(name));
    // JSON Lines leave out what a row does not have.
    if (index < 0 && file.format !== "json")
      throw new CorralError("source.columnGone", { column: name });
    if (index < 0) return sql`NULL`;
    const cell = cellColumn(index);
    if (type !== "list") return sql`nullIf(${cell}, '')`;
    const isJoined = file.lists.includes(names[index] ?? "");
    return sql`if(${cell} = '', NULL, toJSONString(${cellValues({ index, separator: LIST_SEPARATOR, isJoined })}))`;
  });
  const toRow = (stored: Row): Row =>
    stored.map((cell, at) =>
      cell !== null && columns[at]?.type === "list" ? listCell(JSON.parse(cell)) : cell,
    );

  return withWorkbench(
    unattended(stores, signal),
    await stores.catalog.read(),
    "scratch",
    async (bench) => {
      const plan = { names, idIndex: undefined, tags: [], identifiers: [], warnings: [] };
      const idIndex = folded.indexOf(foldHeading(idColumn));
      const labelIndex = idColumn && idIndex >= 0 ? idIndex : undefined;
      let misshapen = await stageFile(bench, plan, file, () => {}, { labelIndex });
      const footers = await warnOfFooter(bench, misshapen);
      await stores.warehouse.home.read(
        sql`SELECT problem NOT IN ('tooFewCells', 'tooManyCells'), ${join(cells)} FROM ${bench.table("staged")}
        WHERE row <= ${misshapen} ORDER BY row FORMAT JSONCompactEachRow`,
        async (input) => {
          const rows: Row[] = [];
          for await (const line of linesOf(input)) {
            const [isSound, ...stored] = JSON.parse(line) as [number, ...Row];
            const row = toRow(stored);
            note?.(row, !!isSound);
            if (!isSound) continue;
            misshapen--;
            if (rows.push(row) === ROWS_PER_READ) await take({ columns, rows: rows.splice(0) });
          }
          await take({ columns, rows });
        },
        bench.options,
      );
      const reason = notice("source.misshapenRows", { rows: misshapen });
      return [
        ...(misshapen > 0 ? [{ count: misshapen, reason }] : []),
        ...footers.map((footer) => ({ count: Number(footer.params.rows), reason: footer })),
      ];
    },
  );
}
