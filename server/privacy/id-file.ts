import { Readable } from "node:stream";
import { z } from "zod";
import { type ListFile, openList, stageEntries, whichColumn } from "../audiences/lists/entries";
import type { Catalog } from "../catalog/catalog";
import type { Workbench } from "../segments/workbench";
import { CorralError } from "../shared/errors";
import { type Notice, notice } from "../shared/notices";
import { type IdSource, idFileSchema } from "../shared/privacy";
import type { Stores } from "../stores";
import { storeUpload } from "../uploads/uploads";
import { isRounded } from "../warehouse/cells";
import { type Sql, sql } from "../warehouse/sql";

export type IdFile = z.infer<typeof idFileSchema>;

/** IDs that came in the request become an upload too, so that no job's input holds them. */
export async function toIdFile(
  stores: Stores,
  { ids, uploadId, ...source }: IdSource,
): Promise<IdFile> {
  if (uploadId !== undefined && !ids)
    return z.object(idFileSchema.shape).parse({ ...source, uploadId });
  if (uploadId !== undefined || !ids) throw new CorralError("privacy.whichIds");
  const given = ids.filter((text) => text.trim() !== "");
  if (given.length === 0) throw new CorralError("list.noEntries");
  const text = ["id", ...given.map((each) => `"${each.replaceAll('"', '""')}"`), ""].join("\n");
  const upload = await storeUpload(stores, "ids.csv", Readable.from([Buffer.from(text)]));
  return { uploadId: upload.id, encoding: "utf-8", delimiter: ",", id: "id" };
}

/**
 * A table whose column of IDs is not known is refused. Taking its lines whole would erase or suppress
 * nobody, and say that all was well. A bar is let through, since IDs such as `auth0|17` have one.
 */
export async function openIdFile(
  stores: Stores,
  catalog: Catalog,
  file: IdFile,
  idType: string,
): Promise<ListFile> {
  const list = await openList(stores, catalog, { ...file, idType });
  const [first = []] = list.file.head.sample;
  if (list.cells && /[,;\t]| {2}/.test(first.join("\t"))) throw whichColumn(list.cells);
  return list;
}

export interface StagedIds {
  /** A FROM clause with `line`, `entry` and `usable`. */
  readonly entries: Sql;
  readonly warnings: Notice[];
}

/** A first line that reads like a heading is left out, unless `isKnown` says that it is an ID. */
export async function stageIds(
  bench: Workbench,
  list: ListFile,
  isKnown: (text: string) => Promise<boolean>,
): Promise<StagedIds> {
  const reading = notice("list.reading");
  const staged = await stageEntries(bench, list, (share) => bench.progress(0.2 * share, reading));
  const heading =
    list.heading !== undefined && !(await isKnown(list.heading)) ? list.heading : undefined;
  const rows =
    heading === undefined
      ? staged
      : sql`(SELECT * FROM ${staged} WHERE line > (SELECT min(line) FROM ${staged}))`;
  const isUsable = sql`usable AND NOT ${isRounded(sql`entry`)}`;
  const { good, bad, firstBad } = await bench.row<Record<"good" | "bad" | "firstBad", number>>(sql`
    SELECT countIf(fine) AS good, countIf(NOT fine) AS bad, minIf(line, NOT fine) AS firstBad
    FROM (SELECT line, ${isUsable} AS fine FROM ${rows})`);
  if (good === 0)
    throw new CorralError(bad === 0 ? "list.noEntries" : "privacy.unusableEntries", {
      count: bad,
      line: firstBad,
    });
  return {
    entries: sql`(SELECT * FROM ${rows} WHERE ${isUsable})`,
    warnings: [
      ...(heading === undefined ? [] : [notice("list.heading", { text: heading.slice(0, 60) })]),
      ...(bad > 0 ? [notice("privacy.unusableEntries", { count: bad, line: firstBad })] : []),
    ],
  };
}
