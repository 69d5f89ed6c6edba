// Gathers the staged rows of a long file into a row for each user, as a wide file would have them.
import type { Workbench } from "#engine/layers/workbench";
import { isPrintedList, printedItems } from "#platform/warehouse/cell-lists";
import { isMissing } from "#platform/warehouse/cells";
import { scrubbed } from "#platform/warehouse/spelling";
import { array, join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import { type Notice, notice } from "#shared/notices";
import { foldName } from "#shared/text";
import { hashSlices } from "./codes";
import { type ColumnChoices, type ColumnPlan, planColumns } from "./columns";
import {
  dimensionCells,
  keepLastOfEach,
  placeCombinations,
  ROWS_PER_SLICE,
  type Shapes,
} from "./dimensions";
import type { LongForm } from "./long-form";
import { cellColumn, createStagedTable, type FileRows, PROBLEM_TYPE } from "./staged";

const CELLS_PER_BLOCK = 2_000_000;
const MOST_TAGS = IMPORT_LIMITS.columns - 1;
const SPELLINGS_PER_TAG = 10;
// Longer than any key may be, so that a key which is cut is still refused.
const KEY_CHARACTERS = 250;
/** Between a user's identifiers, or values in several combinations, which may hold any character that can be typed. */
const UNIT_SEPARATOR = "\u001f";

/** A row that found no single user still shows that the file has its tag. */
const NAMES_TAG = raw("problem IN ('', 'unmatched', 'ambiguous')");

class Pivot {
  private readonly long: Sql;
  private readonly tag: Sql;

  constructor(
    private readonly bench: Workbench,
    private readonly form: LongForm,
    private readonly fileRows: number,
  ) {
    this.long = bench.table("long");
    this.tag = sql`leftUTF8(${scrubbed(cellColumn(form.tagIndex))}, ${KEY_CHARACTERS})`;
  }

  /** The tags in the order that they first appear, and the file's rows with the wide `column` of each. */
  async findTags(): Promise<{ names: string[]; placed: Sql }> {
    const { bench, form, tag } = this;
    const rows = sql`FROM ${this.long} WHERE row <= ${this.fileRows}`;
    const tooMany = new CorralError("import.tooManyTags", {
      column: form.plan.names[form.tagIndex] ?? "",
      limit: MOST_TAGS,
    });
    const { about } = await bench.row<{ about: number }>(
      sql`SELECT uniq(${tag}) AS about ${rows} AND ${NAMES_TAG}`,
    );
    if (about > MOST_TAGS * SPELLINGS_PER_TAG) throw tooMany;
    const found = await bench.rows<{ spelling: string }>(sql`
      SELECT ${tag} AS spelling ${rows} AND ${NAMES_TAG} AND NOT ${isMissing(raw("spelling"))}
      GROUP BY spelling ORDER BY min(row)`);

    const spellings = found.map(({ spelling }) => spelling);
    const names: string[] = [];
    const columns = new Map<string, number>();
    const positions = spellings.map((spelling) => {
      const column = columns.get(foldName(spelling)) ?? names.push(spelling);
      columns.set(foldName(spelling), column);
      return column;
    });
    if (names.length > MOST_TAGS) throw tooMany;
    return {
      names,
      placed: sql`(
        SELECT row, line, id, hash, repaired, ${cellColumn(form.valueIndex)} AS value,
          transform(${tag}, ${array("String", ["", ...spellings])}, ${array("UInt16", [0, ...positions])}, toUInt16(0)) AS column,
          CAST(if(problem = '' AND column = 0, 'noTag', toString(problem)) AS ${PROBLEM_TYPE}) AS fault,
          ${dimensionCells(form)} AS parts, materialize('') AS combination, materialize('') AS spelt, -1 AS dimensionIndex
        ${rows})`,
    };
  }

  /** Fills the staged table, and returns its number of rows. */
  async gather(plan: ColumnPlan, placed: Sql): Promise<number> {
    const { bench } = this;
    const staged = await createStagedTable(bench, plan);
    const separators = array("String", separatorsOf(plan));
    const cells = plan.names.slice(1).map((_, index) => raw(`cells[${index + 1}]`));
    let rows = 0;
    for (const slice of hashSlices(this.fileRows, ROWS_PER_SLICE)) {
      await bench.run(
        sql`INSERT INTO ${staged}
          SELECT ${rows} + rowNumberInAllBlocks() + 1, firstLine, id, xxh3(id), worst, anyRepaired, if(worst = '', '', id)
            ${join(
              cells.map((cell) => sql`, ${cell}`),
              "",
            )}
          FROM (
            SELECT id, min(since) AS firstLine, max(problem) AS worst, max(hadFraction) AS anyRepaired,
              mapFromArrays(groupArray(column), groupArray(cell)) AS cells
            FROM (
              SELECT id, column, min(line) AS since, max(fault) AS problem, max(repaired) AS hadFraction,
                ${separators}[column + 1] AS separator,
                arrayMap(entry -> entry.2, arraySort(groupArray((row, value)))) AS values,
                if(separator = '', values[-1], replaceAll(arrayStringConcat(values, '\\0'), '\\0', separator)) AS cell
              FROM ${placed} WHERE ${slice} GROUP BY id, column
            )
            GROUP BY id ORDER BY firstLine
          )`,
        {
          max_insert_threads: 1,
          max_block_size: Math.min(65_536, Math.ceil(CELLS_PER_BLOCK / plan.names.length)),
        },
      );
      rows = await bench.countRows(staged);
    }
    return rows;
  }

  async warnOfRepeats(plan: ColumnPlan, placed: Sql): Promise<Notice[]> {
    const single = plan.tags
      .filter(({ separator }) => separator === undefined)
      .map(({ index }) => index);
    const repeats = { rows: 0, example: "", tag: "" };
    for (const slice of hashSlices(this.fileRows, ROWS_PER_SLICE)) {
      const found = await this.bench.row<{ rows: number; first: [string, number] }>(sql`
        SELECT sum(times - 1) AS rows, argMin((id, column), since) AS first FROM (
          SELECT id, column, count() AS times, min(row) AS since FROM ${placed}
          WHERE ${slice} AND fault = '' AND has(${array("UInt16", single)}, column) GROUP BY id, column, combination HAVING times > 1)`);
      if (repeats.rows === 0) repeats.example = found.first[0];
      repeats.tag = plan.names[found.first[1]] ?? "";
      repeats.rows += found.rows;
    }
    return repeats.rows > 0 ? [notice("import.repeatedTags", repeats)] : [];
  }

  /** A user is taken whole or not at all, so that the rejected rows, once mended, can be imported on their own. */
  async traceRejections(placed: Sql): Promise<Sql> {
    const { bench, form } = this;
    const skipped = await bench.createTable(
      "long_skipped",
      sql`row UInt32, reason ${PROBLEM_TYPE}, column Int32`,
      "row",
    );
    const idIndex = form.plan.idIndex ?? -1;
    const mayBeAtFault = sql`(reason NOT IN ('notNumber', 'notDate', 'notBoolean') OR value IN (SELECT spelling FROM ${bench.table("misfits")}))`;
    await bench.run(sql`
      INSERT INTO ${skipped}
      SELECT row, multiIf(fault != '', toString(fault), faultyColumn = column AND column > 0 AND ${mayBeAtFault}, toString(reason), 'sameUser') AS cause,
        multiIf(cause IN ('tooFewCells', 'tooManyCells', 'sameUser'), -1, cause = 'noTag', ${form.tagIndex},
          fault IN ('noDimension', 'longValue'), dimensionIndex, fault != '', ${idIndex}, ${form.valueIndex})
      FROM ${placed} AS given
      JOIN (
        SELECT id, reason, column AS faultyColumn
        FROM (SELECT row, id FROM ${bench.table("staged")} WHERE row IN (SELECT row FROM ${bench.table("skipped")})) AS users
        JOIN ${bench.table("skipped")} AS rejected USING row
      ) AS faults USING id`);
    return skipped;
  }
}

/** For each column, what joins the values of a user's rows. It is empty if only the last row counts. */
function separatorsOf({ names, tags, identifiers }: ColumnPlan): string[] {
  const columns = [...tags, ...identifiers.flatMap((identifier) => identifier.columns)];
  return names.map((_, index) => columns.find((column) => column.index === index)?.separator ?? "");
}

/** A value that is a printed list becomes its items, with the separator between them. */
function withListsJoined(plan: ColumnPlan, placed: Sql, separator: string): Sql {
  const multiple = separatorsOf(plan).flatMap((own, index) => (own === "" ? [] : index));
  if (multiple.length === 0) return placed;
  const items = printedItems(raw("written"), sql`${separator}`);
  return sql`(
    SELECT * EXCEPT written, if(has(${array("UInt16", multiple)}, column) AND ${isPrintedList(raw("written"))},
      arrayStringConcat(${items}, ${separator}), written) AS value
    FROM (SELECT * EXCEPT value, value AS written FROM ${placed}))`;
}

/** Takes the place of the staged table. The choices name tags where those for a wide file name columns. */
export async function pivotStaged(
  bench: Workbench,
  form: LongForm,
  fileRows: number,
  choices: ColumnChoices,
  isList: boolean,
): Promise<{ plan: ColumnPlan; rows: number; fileRows: FileRows; shapes: Shapes | undefined }> {
  if (fileRows === 0) throw new CorralError("import.noRows");
  bench.progress(0.3, notice("import.arranging"));
  await bench.run(sql`RENAME TABLE ${bench.table("staged")} TO ${bench.table("long")}`);
  const pivot = new Pivot(bench, form, fileRows);
  const { names, placed: written } = await pivot.findTags();

  const planned = planColumns(bench.catalog, [choices.id ?? "", ...names], {
    ...choices,
    lists: isList ? names : [],
  });
  const plain = isList ? written : withListsJoined(planned, written, choices.multiSeparator);
  const identifiers = planned.identifiers.map((identifier) => ({
    ...identifier,
    columns: identifier.columns.map((column) => ({
      ...column,
      separator: column.separator ?? UNIT_SEPARATOR,
      isJoined: true,
    })),
  }));
  const { placed, shapes } =
    form.dimensions.length > 0
      ? await placeCombinations(bench, form, planned, plain, choices.replace)
      : { placed: plain, shapes: undefined };
  const tags = planned.tags.map((tag) => ({
    ...tag,
    separator: tag.separator ?? (shapes && UNIT_SEPARATOR),
    isJoined: true,
  }));
  const warnings = [...form.plan.warnings, ...(await pivot.warnOfRepeats(planned, placed))];
  const plan = { ...planned, tags, identifiers, warnings };
  const counting = shapes ? await keepLastOfEach(bench, planned, placed, fileRows) : placed;
  return {
    plan,
    shapes,
    rows: await pivot.gather(plan, counting),
    fileRows: {
      count: fileRows,
      plan: form.plan,
      placed,
      isSplit: ({ field, separator }) => shapes?.get(field)?.multiple ?? separator !== undefined,
      traceRejections: async () => ({
        staged: bench.table("long"),
        skipped: await pivot.traceRejections(placed),
      }),
    },
  };
}
