// Look-ups. Each reads one result, so its rows are never a mix of two.

import { whileWaiting } from "#engine/counts/options";
import { testOfErasure } from "#engine/dictionary/hashes";
import type { Stores } from "#kernel/stores";
import { among, raw, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import {
  type FoundRows,
  type MetricDefinition,
  type MetricResult,
  type MetricRow,
  ruleOfRow,
  type TopQuery,
} from "#shared/metrics";
import type { RuleContent } from "#shared/rule";
import { findSurvivingIds } from "./merged-keys";
import { isNotParted } from "./parted";
import { guardRows } from "./personal";
import { definitionOf, findMetric, resultOf, resultTable, type StoredResult } from "./record";

/** The two kinds have scopes of their own, so neither answers at the other's address. */
type Kind = "rows" | "users";

async function openResult(
  { db }: Stores,
  reference: string,
  kind: Kind,
): Promise<{ definition: MetricDefinition; result: StoredResult }> {
  const metric = await findMetric(db, reference);
  const definition = definitionOf(metric);
  const { name, perUser } = definition;
  if (perUser !== (kind === "users")) {
    throw new CorralError(perUser ? "metric.isPerUser" : "metric.notPerUser", { name });
  }
  const result = resultOf(metric);
  if (!result) throw new CorralError("metric.notComputed", { name });
  return { definition, result };
}

/** A test of the rows of features: those that pass `isWanted`, less any whose user has been erased or parted since. */
export async function isServed(
  { db, catalog }: Stores,
  result: StoredResult,
  isWanted: Sql = sql`1`,
): Promise<Sql> {
  const { workspace } = await catalog.read();
  const isErased = result.cleanOf >= workspace.erasures ? undefined : await testOfErasure(db);
  const isKept = isErased ? sql`NOT ${isErased(raw("key"))}` : sql`1`;
  return sql`${isWanted} AND ${isKept} AND ${isNotParted(workspace, result, isWanted)}`;
}

async function readRows(
  { warehouse }: Stores,
  { version: allocation }: StoredResult,
  test: Sql,
  signal: AbortSignal | undefined,
): Promise<MetricRow[]> {
  const rows = await warehouse.home.rows<{ key: string; rank: number; value: string }>(
    sql`SELECT key, rank, value FROM ${resultTable(allocation)} WHERE ${test} ORDER BY rank`,
    whileWaiting(signal),
  );
  return rows.map(({ key, rank, value }) => ({
    key,
    rank: rank || null,
    values: JSON.parse(value),
  }));
}

export async function readTop(
  stores: Stores,
  { metric, limit, offset }: TopQuery,
  signal?: AbortSignal,
): Promise<{ result: MetricResult; rows: MetricRow[] }> {
  const { definition, result } = await openResult(stores, metric, "rows");
  const isWanted = sql`rank > ${offset} AND rank <= ${offset + limit}`;
  const rows = await readRows(stores, result, isWanted, signal);
  return { result, rows: await guardRows(stores, definition, result, rows) };
}

export async function lookUpRows(
  stores: Stores,
  reference: string,
  kind: Kind,
  keys: readonly string[],
  signal?: AbortSignal,
): Promise<FoundRows> {
  const { definition, result } = await openResult(stores, reference, kind);
  const valid = keys.filter((key) => key.isWellFormed());
  const surviving =
    kind === "users" ? await findSurvivingIds(stores, valid) : new Map<string, string>();
  const isWanted = sql`key IN ${among("String", [...valid, ...surviving.values()])}`;
  const isShown = kind === "users" ? await isServed(stores, result, isWanted) : isWanted;
  const rows = await readRows(stores, result, isShown, signal);
  const shown = await guardRows(stores, definition, result, rows);
  const byKey = new Map(rows.map(({ key }, index) => [key, shown[index]]));
  return {
    asOf: result.asOf,
    rows: keys.map((key) => byKey.get(surviving.get(key) ?? key) ?? byKey.get(key) ?? null),
  };
}

export async function lookUpRow(
  stores: Stores,
  reference: string,
  kind: Kind,
  key: string,
  signal?: AbortSignal,
): Promise<{ asOf: string; row: MetricRow | null }> {
  const { asOf, rows } = await lookUpRows(stores, reference, kind, [key], signal);
  return { asOf, row: rows[0] ?? null };
}

/** The functions by which a query can make one row of `ABC` and `abc`, as the templates do. */
const CHANGES_CASE = /\b(lower|upper|lcase|ucase|initcap)(UTF8)?\s*\(/i;

function hasOtherSpelling(
  { warehouse }: Stores,
  result: StoredResult,
  key: string,
): Promise<boolean> {
  return warehouse.home.hasRows(
    sql`${resultTable(result.version)} WHERE lowerUTF8(key) = lowerUTF8(${key}) AND key != ${key}`,
    whileWaiting(undefined),
  );
}

/** A row stands for every spelling of its key only if the query has made one row of them. */
export async function readRuleOfRow(
  stores: Stores,
  reference: string,
  key: string,
): Promise<RuleContent> {
  const metric = await findMetric(stores.db, reference);
  const { name, engagement, query } = definitionOf(metric);
  if (!engagement) throw new CorralError("metric.noEngagement", { name });
  const result = resultOf(metric);
  const hasCase = key.toLowerCase() !== key.toUpperCase();
  const isOneSpelling =
    hasCase &&
    (!CHANGES_CASE.test(query) ||
      (!!result && (await hasOtherSpelling(stores, result, key.toWellFormed()))));
  return ruleOfRow(engagement, key, isOneSpelling);
}
