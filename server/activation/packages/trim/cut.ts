// Takes out of files that exist the IDs that may no longer be sent. It never adds one, and never moves
// one to another part, so parts that were fetched at different moments still fit together.

import type { Run } from "#engine/layers/run";
import { openWorkbench, type Workbench } from "#engine/layers/workbench";
import { withAllParts } from "#engine/searches/kept";
import { DURABLE, linesTable } from "#platform/warehouse/schema";
import { type Sql, sql } from "#platform/warehouse/sql";
import { USER_ID_TYPE } from "#shared/identifiers";
import type { Figures } from "#shared/packages";
import { readBack } from "../files/read-back";
import type { StoredFile } from "../files/store";
import { writeFiles } from "../files/write";
import type { Recipe } from "../format";
import { keepsSpelling, LINE_COLUMNS, storedLines, storeLines } from "../lines";
import type { OptOuts } from "../opt-outs";
import { type Contents, findRecipients } from "../recipients";

export interface Cut {
  /** The draft whose table of lines has those that remain. */
  readonly linesId: number;
  readonly figures: Figures;
  /** A checksum of the lines that remain. */
  readonly checksum: string;
  /** How many IDs lose a line. */
  readonly dropped: number;
  /** The `line` of each that was dropped. */
  readonly selectDropped: Sql;
  /** The files again, under the same names. */
  write(): Promise<StoredFile[]>;
}

/** A raw ID that was imported again in another case is still the same ID. */
function keyOf(recipe: Recipe): Sql {
  const ignoresCase = recipe.loaded.some(({ hash, form }) => hash === null && form !== "keep");
  return keepsSpelling(recipe) && ignoresCase ? sql`lowerUTF8(line)` : sql`line`;
}

/**
 * An ID stays only if a member who may be sent has it now. One that its member has since given up goes too,
 * since nothing shows any more whose it was.
 */
async function keepAllowed(
  bench: Workbench,
  recipe: Recipe,
  written: Sql,
  allowed: Sql,
): Promise<Sql> {
  const table = linesTable(bench.allocation);
  await bench.run(sql`
    CREATE TABLE ${table} (${LINE_COLUMNS}, position UInt32)
    ENGINE = MergeTree ORDER BY position SETTINGS ${DURABLE}`);
  await bench.run(sql`
    INSERT INTO ${table}
    SELECT anyIf(line, place > 0), groupArrayArray(holders), false, minIf(place, place > 0) FROM (
      SELECT line, position AS place, emptyArrayUInt32() AS holders FROM ${written}
      UNION ALL
      SELECT line, toUInt32(0), codes FROM ${allowed})
    GROUP BY ${keyOf(recipe)} HAVING max(place) > 0 AND min(place) = 0`);
  return table;
}

/** `hasColumns` is false for add files, which hold IDs only. */
export async function cutFiles(
  run: Run,
  contents: Contents,
  optOuts: OptOuts,
  files: readonly StoredFile[],
  hasColumns: boolean,
): Promise<Cut> {
  const { recipe, users, guard, figures } = await findRecipients(run, contents, optOuts);
  const columns = hasColumns ? recipe.columns : [];
  const scratch = await openWorkbench(run, "scratch");
  // The files may have a merged user under any of their IDs. A row with columns is only ever the surviving one's.
  const hasOldIds = recipe.format.idType === USER_ID_TYPE && columns.length === 0;
  const named = hasOldIds ? await withAllParts(run, users) : users;
  const { withheld } = await storeLines(run, scratch, recipe, named, guard, true);
  const keys = columns.map(({ key }) => key);
  const written = await readBack(scratch, recipe, files, keys);
  const bench = await openWorkbench(run, "lines");
  const kept = await keepAllowed(bench, recipe, written, storedLines(scratch.allocation));

  // In a file with columns, an ID that users share has a row for each of them, and may lose only one.
  const rows =
    columns.length > 0 ? sql`(SELECT line, arrayJoin(codes) AS code FROM ${kept})` : kept;
  const digest = columns.length > 0 ? sql`cityHash64(line, code)` : sql`cityHash64(line)`;
  const { lines, checksum } = await bench.row<{ lines: number; checksum: string }>(
    sql`SELECT count() AS lines, toString(sum(${digest})) AS checksum FROM ${rows}`,
  );
  const holders = columns.length > 0 ? sql`length(codes)` : sql`1`;
  const { dropped } = await bench.row<{ dropped: number }>(sql`
    SELECT count() AS dropped FROM (
      SELECT line FROM (
        SELECT line, toInt64(1) AS lost FROM ${written}
        UNION ALL
        SELECT line, -toInt64(${holders}) FROM ${kept})
      GROUP BY line HAVING sum(lost) > 0)`);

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
  return {
    linesId: bench.allocation,
    figures: { ...figures, withheld, lines },
    checksum: `${lines} ${checksum}`,
    dropped,
    selectDropped: sql`SELECT line FROM ${written} WHERE NOT bitmapContains(${keptPositions}, position)`,
    write,
  };
}
