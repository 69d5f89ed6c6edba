// Takes out of files that exist the IDs that may no longer be sent. It never adds one, and never moves
// one to another part, so parts that were fetched at different moments still fit together.

import type { Run } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { withAllParts } from "#engine/searches/kept";
import { type Sql, sql } from "#platform/warehouse/sql";
import { USER_ID_TYPE } from "#shared/identifiers";
import type { Figures } from "#shared/packages";
import { readBack } from "../files/read-back";
import type { StoredFile } from "../files/store";
import { writeFiles } from "../files/write";
import { placeOfUserId } from "../format";
import type { OptOuts } from "../opt-outs";
import { type Contents, findRecipients } from "../recipients";
import { storeIds } from "../rows";
import { keepAllowed } from "./keep";

export interface Cut {
  /** The draft whose table of lines has those that remain. */
  readonly linesId: number;
  readonly figures: Figures;
  /** A checksum of the lines that remain. */
  readonly checksum: string;
  /** How many different lines are dropped or changed, or lose one of their rows. */
  readonly dropped: number;
  /** The `line` of each that was dropped or changed. */
  readonly selectDropped: Sql;
  /** The files again, under the same names. */
  write(): Promise<StoredFile[]>;
}

/** `hasColumns` is false for add files, which hold IDs only. */
export async function cutFiles(
  run: Run,
  contents: Contents,
  optOuts: OptOuts,
  files: readonly StoredFile[],
  hasColumns: boolean,
): Promise<Cut> {
  const { recipe, users, ids, figures } = await findRecipients(run, contents, optOuts);
  const columns = hasColumns ? recipe.columns : [];
  const scratch = await openWorkbench(run, "scratch");
  // The files may have a merged user under any of their IDs. A row with columns is only ever the surviving one's.
  const hasOldIds = columns.length === 0 && placeOfUserId(recipe.format) !== undefined;
  const named = hasOldIds ? await withAllParts(run, users) : users;
  const { types, withheld } = await storeIds(
    scratch,
    ids.map((id) => (id.recipe.format.idType === USER_ID_TYPE ? { ...id, users: named } : id)),
  );
  const keys = columns.map(({ key }) => key);
  const written = await readBack(scratch, recipe, files, keys);
  const bench = await openWorkbench(run, "lines");
  const kept = await keepAllowed(bench, scratch, recipe.format, written, types);

  // In a file with columns, an ID that users share has a row for each of them, and may lose only one.
  const rows =
    columns.length > 0 ? sql`(SELECT line, arrayJoin(codes) AS code FROM ${kept})` : kept;
  const digest = columns.length > 0 ? sql`cityHash64(line, code)` : sql`cityHash64(line)`;
  const { lines, checksum } = await bench.row<{ lines: number; checksum: string }>(
    sql`SELECT count() AS lines, toString(sum(${digest})) AS checksum FROM ${rows}`,
  );
  const holders = columns.length > 0 ? sql`length(codes)` : sql`1`;
  const selectLosing = sql`
    SELECT line FROM (
      SELECT line, toInt64(1) AS lost FROM ${written}
      UNION ALL
      SELECT line, -toInt64(${holders}) FROM ${kept})
    GROUP BY line HAVING sum(lost) > 0`;
  const dropped = await bench.countRows(sql`(${selectLosing})`);

  async function write(): Promise<StoredFile[]> {
    // Each part is smaller than it was, so it needs no limit.
    const options = { ...recipe.format.options, mostMegabytes: null };
    const layout = { ...recipe, format: { ...recipe.format, options } };
    const parts: StoredFile[] = [];
    let start = 0;
    for (const { name, lines: count } of files) {
      const own = sql`(SELECT line, codes FROM ${kept}
        WHERE position > ${start} AND position <= ${start + count} ORDER BY position)`;
      const stem = name.replace(/(-part\d+)?\.\w+$/, "");
      const [part] = await writeFiles(run, { layout, stem, lines: own }, { columns, users });
      if (part) parts.push({ ...part, name });
      start += count;
    }
    return parts;
  }

  const keptPositions = sql`(SELECT groupBitmapState(position) FROM ${kept})`;
  const selectGone = sql`SELECT line FROM ${written} WHERE NOT bitmapContains(${keptPositions}, position)`;
  return {
    linesId: bench.allocation,
    figures: { ...figures, withheld, lines },
    checksum: `${lines} ${checksum}`,
    dropped,
    // A row that loses one of its IDs keeps its position.
    selectDropped: ids.length > 1 ? selectLosing : selectGone,
    write,
  };
}
