// The rules whose answer changes with time alone: freshness, and consistency with the origin.
import Big from "big.js";
import { parseNumber } from "#kernel/catalog/values";
import { lastWindow } from "#kernel/tasks/windows";
import { raw, sql } from "#platform/warehouse/sql";
import { typedCell } from "#platform/warehouse/user-cells";
import { CorralError } from "#shared/errors";
import type { TestOf } from "#shared/quality";
import { bindQuery, type Placeholders, placeholdersOf } from "../connectors/placeholders";
import { runQuery } from "../connectors/sql";
import { type Data, type Examination, findColumn, type Measurement, type Subject } from "./data";
import { itemsOf, requireHolds } from "./row-tests";

const LONGEST_QUERY_MS = 60_000;
/** An origin may add up in floating point. */
const ROUNDING = 1e-12;

/** A day lasts until its end. What lies over a day ahead is more likely a slip than news. */
async function findNewest(
  { stores, catalog, signal }: Examination,
  data: Data,
  name: string,
  now: Date,
): Promise<Date | undefined> {
  const column = findColumn(data, name);
  requireHolds(data, column, "dates");
  const moment = typedCell(raw("item"), "time", catalog.workspace.timeZone);
  const { newest } = await stores.warehouse.home.row<{ newest: number | null }>(
    sql`SELECT max(if(length(item) = 10 AND position(item, '-') > 0, start + 86400000, start)) AS newest FROM (
        SELECT item, toUnixTimestamp64Milli(${moment}) AS start FROM ${data.rows()} ARRAY JOIN ${itemsOf(column)} AS item
      ) WHERE start <= ${now.getTime() + 86_400_000}`,
    { signal },
  );
  return newest === null ? undefined : new Date(newest);
}

export async function measureFreshness(
  examination: Examination,
  { data, loadedAt }: Subject,
  test: TestOf<"fresh">,
  now: Date,
): Promise<Measurement> {
  const newest =
    test.column === undefined ? loadedAt : await findNewest(examination, data, test.column, now);
  if (!newest) return { isFailed: true, params: { finding: "undated" } };
  const minutes = Math.max(0, now.getTime() - newest.getTime()) / 60_000;
  return {
    isFailed: minutes > test.minutes,
    params: { finding: "fresh", minutes: Math.floor(minutes) },
  };
}

async function askOrigin(
  { stores, signal }: Examination,
  { connection, query }: TestOf<"consistent">,
  placeholders: Placeholders,
): Promise<Big> {
  const timeout = AbortSignal.timeout(LONGEST_QUERY_MS);
  let number: Big | undefined;
  await runQuery(
    stores,
    connection,
    bindQuery(query, placeholders),
    signal ? AbortSignal.any([signal, timeout]) : timeout,
    ({ rows: [first] }) => {
      // The sum of no rows is NULL.
      if (first) number = parseNumber(first[0] ?? 0);
      return first !== undefined;
    },
  ).catch((error: unknown) => {
    if (!timeout.aborted) throw error;
  });
  if (!number)
    throw new CorralError("quality.noNumber", { connection, slow: Number(timeout.aborted) });
  return number;
}

async function addUp(
  { stores, signal }: Examination,
  data: Data,
  name: string | undefined,
): Promise<Big> {
  if (name === undefined) return new Big(await data.size());
  const column = findColumn(data, name);
  requireHolds(data, column, "numbers");
  const { total } = await stores.warehouse.home.row<{ total: string }>(
    sql`SELECT toString(sum(ifNull(toDecimal256OrNull(item, 18), 0) * weight)) AS total
      FROM ${data.rows()} ARRAY JOIN ${itemsOf(column)} AS item`,
    { signal },
  );
  return new Big(total);
}

/** A stream's origin moves on, so it is asked before and after, and anything between the two is right. */
export async function measureConsistency(
  examination: Examination,
  subject: Subject,
  test: TestOf<"consistent">,
  now: Date,
): Promise<Measurement> {
  const { timeZone } = examination.catalog.workspace;
  const placeholders =
    subject.placeholders ?? placeholdersOf(lastWindow(null, timeZone, now), timeZone);
  const first = await askOrigin(examination, test, placeholders);
  const data = (await subject.caughtUp?.(new Date())) ?? subject.data;
  const found = await addUp(examination, data, test.sum);
  const second = subject.caughtUp ? await askOrigin(examination, test, placeholders) : first;

  const [low, high] = first.lte(second) ? [first, second] : [second, first];
  const expected = found.lt(low) ? low : found.gt(high) ? high : found;
  const difference = found.minus(expected).abs();
  const allowed = expected.abs().times(new Big(test.tolerance).div(100).plus(ROUNDING));
  return {
    isFailed: difference.gt(allowed),
    params: { finding: "consistent", found: found.toFixed(), expected: expected.toFixed() },
    failing: difference.toNumber(),
    total: found.toNumber(),
    share: difference.toNumber() / Math.max(1, expected.abs().toNumber()),
  };
}
