import { matches } from "#engine/rules/conditions/event-sql";
import { readEventValue } from "#engine/rules/conditions/looked-up";
import type { Stores } from "#kernel/stores";
import { guardEventValues } from "#library/personal/properties";
import { raw, sql } from "#platform/warehouse/sql";
import type { TopValues, TopValuesQuery } from "#shared/analyses";
import { CorralError } from "#shared/errors";
import { FIGURES, type FiguresRow, refuseGuardedSum, shareOfFigures, toFigures } from "./figures";
import { openAnalysis } from "./series";

export async function rankTopValues(
  stores: Stores,
  query: TopValuesQuery,
  signal?: AbortSignal,
): Promise<TopValues> {
  if (query.rankBy === "sum" && query.sum === undefined) throw new CorralError("analysis.noSum");
  const { warehouse } = stores;
  const analysis = await openAnalysis(stores, query, query, signal);
  await refuseGuardedSum(analysis, query);
  const property = readEventValue(analysis.reader, query.event, query);
  const shares = warehouse.gathered(sql`
    SELECT series, ${property.keyOf(raw("item_text"))} AS key, min(item_text) AS spelling, ${shareOfFigures(analysis, query)}
    FROM (SELECT *, ${property.eachValue} AS item_text FROM ${analysis.rows(matches(analysis.first))} WHERE ${analysis.isFirst})
    WHERE key != '' GROUP BY series, key`);
  const rows = await warehouse.home.rows<FiguresRow & { series: number; value: string }>(
    sql`SELECT series, min(spelling) AS value, ${FIGURES} FROM ${shares} GROUP BY series, key
      ORDER BY ${raw(query.rankBy)} DESC, key LIMIT ${raw(query.limit)} BY series`,
    analysis.options,
  );
  const values = rows.map(({ value }) => value);
  const show = guardEventValues(stores, analysis.catalog, query.event, query, values);
  return {
    series: analysis.series.map((name, index) => ({
      ...name,
      rows: rows
        .filter(({ series }) => series === index + 1)
        .map((row) => ({ value: show(row.value), ...toFigures(row) })),
    })),
    warnings: await analysis.warnings(),
  };
}
