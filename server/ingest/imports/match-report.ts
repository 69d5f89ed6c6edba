// How a load's rows matched: the figures, and a file of the rows that were left out.

import { newRejectedRowsKey } from "#kernel/uploads/orphans";
import { unmatchedRowsOf } from "#kernel/uploads/retention";
import type { Transaction } from "#platform/db/types";
import { join, type Sql, sql, unionAll } from "#platform/warehouse/sql";
import { countLeftOut, type MatchFigures } from "#shared/matching";
import { type Notice, notice } from "#shared/notices";
import { IS_APPLIED, type Matching, withVerdicts } from "./match-cells";
import { keepRejectedRows } from "./rejections";

/** A load's own rows, before they are given to users. */
export interface GivenRows {
  /** A FROM clause with each row's `line`, the `problem` that it has by itself or '', and whatever these read. */
  readonly rows: Sql;
  readonly cell: Sql;
  readonly cells: readonly Sql[];
  readonly columns: readonly string[];
  /** The position of `cell` among the columns. */
  readonly index: number;
}

export interface MatchReport {
  readonly rows: number;
  readonly figures: MatchFigures;
  /** Of the unmatched rows: those of erased users, and those with an identifier that somebody could have had. */
  readonly erasedRows: number;
  readonly unknownRows: number;
  /** The first unmatched row whose cell may be a user's identifier that was spoilt, or in the wrong place. */
  readonly spoiltLine: number | undefined;
  readonly warnings: readonly Notice[];
  /** Runs `publish`, whose transaction calls `keep`. The file of rows is removed if that fails. */
  keeping<Result>(
    publish: (keep: (transaction: Transaction) => Promise<void>) => Promise<Result>,
  ): Promise<Result>;
}

export interface Matched extends Matching {
  readonly report: MatchReport;
}

type Tally = MatchFigures & Record<"rows" | "erasedRows" | "unknownRows" | "spoiltLine", number>;

export async function reportOn(matching: Matching, given: GivenRows): Promise<Matched> {
  const { bench, type } = matching;
  const { stores, jobId } = bench;
  const judged = withVerdicts(matching, given.rows, given.cell);
  const select = (columns: Sql, test: Sql = sql`1`): Sql =>
    sql`(${unionAll(judged.map((some) => sql`SELECT ${columns} FROM ${some} WHERE ${test}`))})`;
  const isErased = sql`(verdict = 'erased' OR problem = 'erased')`;
  const mayHaveSlipped = given.index > 0 ? sql`problem IN ('tooFewCells', 'tooManyCells')` : sql`0`;
  const { rows, erasedRows, unknownRows, spoiltLine, ...figures } = await bench.row<Tally>(sql`
    SELECT count() AS rows, countIf(verdict = 'matched') AS matched, countIf(verdict NOT IN ('matched', 'ambiguous')) AS unmatched,
      countIf(verdict = 'ambiguous') AS ambiguous, countIf(verdict = 'created') AS created,
      countIf(${isErased}) AS erasedRows, countIf(verdict = 'unmatched') AS unknownRows,
      minIf(line, NOT ${IS_APPLIED} AND (problem = 'roundedId' OR ${mayHaveSlipped})) AS spoiltLine
    FROM ${select(sql`line, problem, verdict`)}`);

  async function store(): Promise<string> {
    const key = newRejectedRowsKey(bench.allocation);
    const reason = sql`if(problem IN ('', 'noId') OR verdict IN ('ambiguous', 'erased'), toString(verdict), toString(problem))`;
    const cells = sql`arrayMap(text -> if(${isErased}, '', text), [${join(given.cells)}])`;
    const left = select(sql`line, ${reason}, ${given.index}, ${cells}`, sql`NOT ${IS_APPLIED}`);
    await stores.warehouse.home.read(
      sql`SELECT * FROM ${left} ORDER BY line FORMAT JSONCompactEachRow`,
      (bytes) => stores.files.write(key, bytes),
      bench.options,
    );
    return key;
  }

  const { ambiguous } = figures;
  const unmatched = figures.unmatched - figures.created;
  const report: MatchReport = {
    rows,
    figures,
    erasedRows,
    unknownRows,
    spoiltLine: spoiltLine || undefined,
    warnings: [
      unmatched > 0 &&
        bench.catalog.loadedForms(type).length + figures.created === 0 &&
        notice("match.noIdentifiers", { type: type.key }),
      unmatched > 0 && notice("match.unmatched", { rows: unmatched }),
      ambiguous > 0 && notice("match.ambiguous", { rows: ambiguous }),
    ].filter((warning) => warning !== false),
    async keeping(publish) {
      if (!jobId || countLeftOut(figures) === 0) return publish(async () => {});
      const file = { key: await store(), columns: given.columns };
      try {
        return await publish((transaction) =>
          keepRejectedRows(transaction, unmatchedRowsOf(jobId), file),
        );
      } catch (error) {
        await stores.files.remove(file.key);
        throw error;
      }
    },
  };
  return { ...matching, report };
}

/** As `MatchReport.keeping`, for a load that may not be matched. */
export function keepingUnmatched<Result>(
  report: MatchReport | undefined,
  publish: (keep: (transaction: Transaction) => Promise<void>) => Promise<Result>,
): Promise<Result> {
  return report ? report.keeping(publish) : publish(async () => {});
}
