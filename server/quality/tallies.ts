// The rules that count failing rows.
import Big from "big.js";
import { QUALITY_LIMITS, type TestOf } from "../shared/quality";
import { withTypedSelect } from "../typed-sql/views";
import { join, raw, type Sql, sql } from "../warehouse/sql";
import { type Data, type Examination, findColumn, type Measurement, type Tally } from "./data";
import { failsRowTest, isBlank, type RowTest, textOf } from "./row-tests";

const SQL_SECONDS = 60;
const SQL_COLUMNS = 20;

/** Exactly, since 7% of 100 is not 7 in floating point. */
export function comparePercent(part: number, whole: number, percent: number): number {
  return new Big(part).times(100).cmp(new Big(whole).times(percent));
}

async function count({ stores, signal }: Examination, select: Sql): Promise<Omit<Tally, "sample">> {
  return stores.warehouse.home.row(select, { signal });
}

async function tallyRows(examination: Examination, data: Data, test: RowTest): Promise<Tally> {
  if (test.type === "complete") return data.blanks(test.column);
  const rows = data.rows();
  const fails = await failsRowTest(examination, data, test, rows);
  return {
    ...(await count(
      examination,
      sql`SELECT sumIf(weight, ${fails}) AS failing, sum(weight) AS total FROM ${rows}`,
    )),
    sample: () => data.sample(fails, [test.column]),
  };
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
  return {
    ...(await count(
      examination,
      sql`SELECT sumIf(found, found > 1 AND NOT blank) AS failing, sum(found) AS total FROM (${groups})`,
    )),
    sample: () => data.sample(sql`${identity} IN (${repeated})`, test.columns),
  };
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
    ...{ failing, total, sample, share: failing / Math.max(1, total) },
  };
}

/** `published` has no rows before the first load. */
export function measureSql(
  { stores, catalog, signal }: Examination,
  data: Data,
  published: Data | undefined,
  { query }: TestOf<"sql">,
): Promise<Measurement> {
  const views = {
    candidate: data.lent(),
    published: published?.lent() ?? sql`SELECT * FROM (${data.lent()}) WHERE false`,
  };
  const loan = { views, signal, seconds: SQL_SECONDS };
  return withTypedSelect(stores.warehouse, catalog, query, loan, async (approved) => {
    const columns = (await approved.columns()).slice(0, SQL_COLUMNS).map(({ name }) => name);
    const cells = columns.map((_, at) => raw(`leftUTF8(toString(whole.${at + 1}), 1000)`));
    const [{ failing = 0, rows = [] } = {}] = await approved.rows<{
      failing: number;
      rows: (string | null)[][];
    }>(
      (
        typed,
      ) => sql`SELECT count() AS failing, groupArray(${raw(QUALITY_LIMITS.sampleRows)})([${join(cells)}]) AS rows
        FROM (SELECT tuple(*) AS whole FROM ${typed})`,
    );
    return {
      isFailed: failing > 0,
      params: { finding: "sql", failing },
      failing,
      sample: async () => ({ columns, rows }),
    };
  });
}
