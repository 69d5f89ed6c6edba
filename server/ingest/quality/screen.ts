// Spares a stream's updates the reading of its whole table. The rows that changed put bounds on what
// each rule could find, and only a rule that might fail within those bounds is judged in full.

import { type Copy, copyTable } from "#platform/warehouse/copy-table";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import { isCorralError } from "#shared/errors";
import { isDrift } from "#shared/quality";
import type { Data, Examination } from "./data";
import type { Finding } from "./judge";
import { failsRowTest, isRowTest } from "./row-tests";
import type { Rule } from "./rules";
import { comparePercent } from "./tallies";

/** What is certain of a copy at one turn. */
interface Bounds {
  readonly state: string;
  readonly fewestRows: number;
  /** The most rows that can fail each rule, by the rule's stamp. */
  readonly mostFailing: ReadonlyMap<string, number>;
}

/** By source. A process that knows nothing, such as after a restart, judges in full. */
const known = new Map<string, Bounds>();

function stateOf({ catalog }: Examination, { version: allocation }: Copy, turn: number): string {
  return `${allocation}.${turn}.${catalog.workspace.erasures}`;
}

function stampOf({ id, updatedAt }: Rule): string {
  return `${id} ${updatedAt.getTime()}`;
}

export interface Screening {
  /** Those that the update cannot be held or warned for. */
  readonly cleared: readonly Rule[];
  /** Takes what was found of the other rules. It counts only if the update is then published. */
  remember(findings: readonly Finding[]): Promise<void>;
}

async function testOf(
  examination: Examination,
  data: Data,
  { test }: Rule,
  rows: Sql,
): Promise<Sql> {
  if (!isRowTest(test)) return raw("false");
  // Judging it in full says what is wrong with it.
  return failsRowTest(examination, data, test, rows).catch((error: unknown) => {
    if (!isCorralError(error)) throw error;
    return raw("true");
  });
}

export async function screenUpdate(
  examination: Examination,
  sourceId: string,
  copy: Copy,
  data: Data,
  rules: readonly Rule[],
): Promise<Screening> {
  // Every write of a row counts, which can only widen the bounds.
  const written = sql`(SELECT * FROM ${copyTable(copy)} WHERE turn > ${copy.published} AND turn <= ${copy.received})`;
  const tests: Sql[] = [];
  for (const rule of rules) tests.push(await testOf(examination, data, rule, written));
  const { changed, removed, failing } = await examination.stores.warehouse.home.row<{
    changed: number;
    removed: number;
    failing: number[];
  }>(
    sql`SELECT count() AS changed, countIf(gone) AS removed,
      [${join(tests.map((test) => sql`countIf(NOT gone AND ${test})`))}] AS failing FROM ${written}`,
    { signal: examination.signal },
  );

  const last = known.get(sourceId);
  const earlier = last?.state === stateOf(examination, copy, copy.published) ? last : undefined;
  const rowsBefore = earlier?.fewestRows ?? 0;
  const fewestRows = Math.max(0, rowsBefore - removed);
  const mostFailing = new Map<string, number>();
  const isBelow = (rows: number, percent: number | undefined): boolean =>
    percent === undefined || rows === 0 || comparePercent(rows, rowsBefore, percent) < 0;

  const cleared = rules.filter((rule, at) => {
    const { test } = rule;
    if (test.type === "volume")
      return isBelow(removed, test.fall) && isBelow(changed - removed, test.rise);
    // A list weighs as much as it is long, so there a few rows can shift anything.
    if (test.type === "distribution") {
      const column = data.columns.find(({ name }) => name === test.column);
      return !!column && column.type !== "list" && isBelow(changed, test.shift);
    }
    if (!isRowTest(test)) return false;
    const [had, added = 0] = [earlier?.mostFailing.get(stampOf(rule)), failing[at]];
    if (had !== undefined) mostFailing.set(stampOf(rule), had + added);
    return (
      added === 0 ||
      (had !== undefined && comparePercent(had + added, fewestRows, test.tolerance) <= 0)
    );
  });

  return {
    cleared,
    async remember(findings) {
      for (const { rule, failing: found } of findings) {
        if (found !== undefined) mostFailing.set(stampOf(rule), found);
      }
      const wasInDoubt = findings.some(({ rule }) => isRowTest(rule.test) || isDrift(rule.test));
      known.set(sourceId, {
        state: stateOf(examination, copy, copy.received),
        fewestRows: wasInDoubt ? await data.size() : fewestRows,
        mostFailing,
      });
    },
  };
}
