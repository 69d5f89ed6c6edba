// The rules that count failing rows.
import Big from "big.js";
import { join, raw, sql } from "#platform/warehouse/sql";
import { QUALITY_LIMITS, type TestOf } from "#shared/quality";
import { type Data, type Examination, findColumn, type Measurement, type Tally } from "./data";
import { failsRowTest, isBlank, type RowTest, textOf } from "./row-tests";

type Counts = Omit<Tally, "sample">;

/** Exactly, since 7% of 100 is not 7 in floating point. */
export function comparePercent(part: number, whole: number, percent: number): number {
  return new Big(part).times(100).cmp(new Big(whole).times(percent));
}

async function tallyRows(examination: Examination, data: Data, test: RowTest): Promise<Tally> {
  if (test.type === "complete") return data.blanks(test.column);
  const rows = data.rows();
  const fails = await failsRowTest(examination, data, test, rows);
  const counts = await examination.stores.warehouse.home.row<Counts>(
    sql`SELECT sumIf(weight, ${fails}) AS failing, sum(weight) AS total FROM ${rows}`,
    { signal: examination.signal },
  );
  return { ...counts, sample: () => data.sample(fails, [test.column]) };
}

/** Every row of a repeated value fails, since none of them can be told to be the right one. */
async function tallyRepeats(
  examination: Examination,
  data: Data,
  test: TestOf<"unique">,
): Promise<Tally> {
  const columns = test.columns.map((name) => findColumn(data, name));
  const identity = sql`sipHash128(tuple(${join(columns.map(textOf))}))`;
  const groups = sql`SELECT ${identity} AS identity, sum(weight) AS found, min(${join(columns.map(isBlank), " AND ")}) AS blank
    FROM ${data.rows()} GROUP BY identity`;
  const repeated = sql`SELECT identity FROM (${groups}) WHERE found > 1 AND NOT blank LIMIT ${raw(QUALITY_LIMITS.sampleRows / 2)}`;
  const counts = await examination.stores.warehouse.home.row<Counts>(
    sql`SELECT sumIf(found, found > 1 AND NOT blank) AS failing, sum(found) AS total FROM (${groups})`,
    { signal: examination.signal },
  );
  return { ...counts, sample: () => data.sample(sql`${identity} IN (${repeated})`, test.columns) };
}

export async function measureTally(
  examination: Examination,
  data: Data,
  test: RowTest | TestOf<"unique">,
): Promise<Measurement> {
  const { failing, total, sample } = await (test.type === "unique"
    ? tallyRepeats(examination, data, test)
    : tallyRows(examination, data, test));
  const column = test.type === "unique" ? test.columns.join(", ") : test.column;
  const unit = test.type === "complete" ? data.unit : data.weightUnit;
  return {
    isFailed: comparePercent(failing, total, test.tolerance) > 0,
    params: { finding: test.type, column, unit, failing, total },
    failing,
    total,
    sample,
    share: failing / Math.max(1, total),
  };
}
