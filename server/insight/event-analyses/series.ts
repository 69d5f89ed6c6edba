// An analysis has a series for each audience and each value of its breakdown. One scan serves them all.

import pLimit from "p-limit";
import { countOnShards } from "#engine/counts/count";
import { whileWaiting } from "#engine/counts/options";
import { planRules } from "#engine/counts/plan";
import { warnOfUnknownValues } from "#engine/counts/unknown-values";
import { queryReader } from "#engine/event-store/query-reader";
import { isVisible } from "#engine/event-store/visible";
import type { EventFilter, EventReader, Period } from "#engine/rules/conditions/event-filter";
import { allOf, inCodes, inPeriod, matches } from "#engine/rules/conditions/event-sql";
import { readEventValue } from "#engine/rules/conditions/looked-up";
import { isMember } from "#engine/rules/membership";
import { SetBuilder } from "#engine/rules/sets";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { guardEventValues } from "#library/personal/properties";
import { showValue } from "#library/personal/tags";
import type { CodeRange } from "#platform/warehouse/buckets";
import type { StatementOptions } from "#platform/warehouse/shard";
import { join, raw, type Sql, sql } from "#platform/warehouse/sql";
import {
  ANALYSIS_LIMITS,
  type AnalysisScope,
  type SeriesKey,
  type SeriesName,
} from "#shared/analyses";
import { CorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import type { RuleNode, Step } from "#shared/rule";
import { breakdownRowOf, listBreakdownRows } from "../lift/breakdown";

/** Per-user work is done for this many codes at a time, which bounds its memory. */
const CODES_PER_STATEMENT = 2 ** 20;

/** Who is in a series, and what its first event has to be. */
export interface Narrowing {
  readonly name: SeriesName;
  readonly nodes: readonly RuleNode[];
  readonly first: Step;
}

export interface Analysis {
  readonly stores: Stores;
  readonly catalog: Catalog;
  readonly options: StatementOptions;
  readonly reader: EventReader;
  readonly period: Period;
  readonly series: readonly SeriesName[];
  /** The first event, before a breakdown narrows it. */
  readonly first: EventFilter;
  /** Whether a row is the first event, as its series wants it. */
  readonly isFirst: Sql;
  /** For a FROM clause: the period's events that pass `test`, once for each `series` (from 1) that their user is in. */
  rows(test: Sql, codes?: CodeRange): Sql;
  warnings(filters?: readonly EventFilter[]): Promise<Notice[]>;
}

export function narrow(
  catalog: Catalog,
  { breakdown }: AnalysisScope,
  first: Step,
  { audience: id, value }: SeriesKey,
): Narrowing {
  const audience = id === null ? undefined : catalog.requireAudience(id);
  const name = { audience: audience?.id ?? null, audienceName: audience?.name ?? null, value };
  const nodes: RuleNode[] = audience ? [{ type: "audience", audience: audience.id }] : [];
  const { event, where = [] } = first;
  if (!breakdown || value === undefined) return { name, nodes, first: { event, where } };
  if ("tag" in breakdown) {
    const { node, label } = breakdownRowOf(catalog.requirePlainTag(breakdown.tag), value);
    return { name: { ...name, label }, nodes: [...nodes, node], first: { event, where } };
  }
  if (value === null) throw new CorralError("analysis.noSuchCell");
  return { name, nodes, first: { event, where: [...where, { ...breakdown, in: [value] }] } };
}

interface Breakdown {
  readonly values: SeriesKey["value"][];
  readonly isCut: boolean;
  /** A value as the actor may see it. */
  show?(value: string): string;
}

interface AnalysisOptions {
  /** Leaves out every other series. */
  readonly only?: SeriesKey;
  /** Leaves out events that are dated in the future, whatever the dates say. */
  readonly isPastOnly?: boolean;
}

export async function openAnalysis(
  stores: Stores,
  scope: AnalysisScope,
  step: Step,
  signal: AbortSignal | undefined,
  { only, isPastOnly }: AnalysisOptions = {},
): Promise<Analysis> {
  const { warehouse } = stores;
  const options = whileWaiting(signal);
  const catalog = await stores.catalog.read();
  const sets = new SetBuilder(catalog.workspace.everyone);
  const reader = queryReader(catalog);
  const first = reader.filter(step);
  const period = reader.period(scope);
  const past = { ...period, from: undefined, to: isPastOnly ? reader.futureFrom : undefined };
  const visible = sql`${inPeriod(period)} AND ${inPeriod(past)} AND ${isVisible(warehouse, catalog)}`;
  const named = [...new Set(scope.audiences.map((name) => catalog.requireAudience(name)))];
  const roots = named.map(({ rule }) => rule.root);
  const plan = await planRules(stores, catalog, roots, options, sets);
  const anyone = roots.length > 0 ? sets.or(roots.map(plan.toSet)) : sets.everyone;
  // Refuses to go on if a shard has lost its data.
  await countOnShards(stores, catalog, sets.everyone, [sets.everyone], signal);

  const limit = ANALYSIS_LIMITS.breakdownValues;
  async function listValues(): Promise<Breakdown> {
    const { breakdown } = scope;
    if (!breakdown || only) return { values: [only?.value], isCut: false };
    if ("tag" in breakdown) {
      const tag = catalog.requirePlainTag(breakdown.tag);
      const { breakdownRows, isCut } = await listBreakdownRows(
        { stores, catalog, sets, signal },
        tag,
        anyone,
        limit,
      );
      const show = (value: string): string => showValue(stores, tag, value);
      return { values: breakdownRows.map(({ value }) => value), isCut, show };
    }
    const property = readEventValue(reader, step.event, breakdown);
    const shares = warehouse.gathered(sql`
      SELECT ${property.keyOf(sql`item_text`)} AS key, min(item_text) AS spelling, count() AS rows FROM (
        SELECT ${property.eachValue} AS item_text FROM events WHERE ${matches(first)} AND ${visible}
          AND ${anyone === sets.everyone ? sql`1` : isMember(anyone, warehouse.buckets)}
      ) WHERE key != '' GROUP BY key`);
    const rows = await warehouse.home.rows<{ value: string }>(
      sql`SELECT min(spelling) AS value FROM ${shares} GROUP BY key ORDER BY sum(rows) DESC, key LIMIT ${limit + 1}`,
      options,
    );
    const values = rows.slice(0, limit).map(({ value }) => value);
    const show = guardEventValues(stores, catalog, step.event, breakdown, values);
    return { values: values.length > 0 ? values : [undefined], isCut: rows.length > limit, show };
  }
  const { values, isCut, show } = await listValues();
  const audiences = only ? [only.audience] : named.length > 0 ? named.map(({ id }) => id) : [null];
  const narrowings = audiences.flatMap((audience) =>
    values.map((value) => narrow(catalog, scope, step, { audience, value })),
  );

  const nodes = narrowings.flatMap((each) => each.nodes);
  const { toSet } = await planRules(stores, catalog, nodes, options, sets);
  const nodeSets = narrowings.map((each) => each.nodes.map(toSet));
  function rowsOf(test: Sql, codes?: CodeRange): Sql {
    // A bitmap for each audience and each value, not for each pair of them.
    const tests = nodeSets.map((own) =>
      allOf(own.map((set) => isMember(set, warehouse.buckets, codes))),
    );
    const numbered = tests.map((own, index) => sql`if(${own}, ${raw(index + 1)}, 0)`);
    const isSingle = tests.length === 1;
    const series = isSingle
      ? sql`toUInt8(1)`
      : sql`arrayJoin(arrayFilter(own -> own > 0, [${join(numbered)}]))`;
    return sql`(
      SELECT code, event, time, properties, ${series} AS series FROM events
      WHERE ${allOf([test, visible, ...(codes ? [inCodes(codes)] : []), ...(isSingle ? tests : [])])})`;
  }
  const firsts = narrowings.map((each) => matches(queryReader(catalog).filter(each.first)));
  const byProperty = scope.breakdown && "property" in scope.breakdown;

  return {
    stores,
    catalog,
    options,
    reader,
    period,
    first,
    series: narrowings.map(({ name }) =>
      name.value && show ? { ...name, value: show(name.value) } : name,
    ),
    isFirst: byProperty ? sql`[${join(firsts)}][series]` : matches(first),
    rows: rowsOf,
    async warnings(others = []) {
      const filters = [first, ...others].map((filter) => ({ filter }));
      const all = [
        ...reader.warnings,
        ...(await warnOfUnknownValues(stores, catalog, filters, options)),
        ...plan.warnings,
        ...(isCut ? [notice("analysis.breakdownCut")] : []),
      ];
      return [...new Map(all.map((warning) => [warning.message, warning])).values()];
    },
  };
}

/** The rows of a statement that works user by user, from every shard and every run of codes. */
export async function perUser<Row>(
  { stores: { warehouse }, catalog, options }: Analysis,
  statement: (codes: CodeRange) => Sql,
): Promise<Row[]> {
  const chunks = warehouse.buckets.chunks(catalog.workspace.codeEnd, CODES_PER_STATEMENT);
  const answers = await pLimit(2).map(chunks, (codes) =>
    warehouse.rowsOfEveryShard<Row>(statement(codes), options),
  );
  return answers.flat();
}

/** Adds up the `users` of the rows that have the same name. */
export function tally<Row extends { users: number }>(
  rows: readonly Row[],
  nameOf: (row: Row) => unknown[],
): (...name: unknown[]) => number {
  const totals = new Map<string, number>();
  for (const row of rows) {
    const name = nameOf(row).join();
    totals.set(name, (totals.get(name) ?? 0) + row.users);
  }
  return (...name) => totals.get(name.join()) ?? 0;
}
