// A metric's tag repeats one column of the metric's latest result.

import { isMember } from "#engine/rules/membership";
import { selectAssignments } from "#ingest/recipes/cells";
import { RecipeTags } from "#ingest/recipes/tags";
import { type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { type MetricTagDefinition, metricTagDefinitionSchema } from "#shared/metric-tags";
import type { MetricColumn } from "#shared/metrics";
import { notice } from "#shared/notices";
import { METRIC_SOURCE } from "#shared/tags";
import { isNotParted } from "../parted";
import { findMetric, resultOf, resultTable } from "../record";
import { findColumn } from "./column";

/** Raw JSON keeps a number's digits, which extracting it as a number would not. */
function textOf(json: Sql): Sql {
  return sql`multiIf(${json} = 'null', '', startsWith(${json}, '"'), JSONExtractString(${json}), ${json})`;
}

/** A time becomes its day in the workspace's zone, and a list a row for each item. */
function cellOf(column: string, type: MetricColumn["type"], timeZone: string): Sql {
  if (type === "list") {
    return sql`arrayJoin(arrayMap(item -> ${textOf(sql`item`)}, JSONExtractArrayRaw(value, ${column})))`;
  }
  const text = textOf(sql`JSONExtractRaw(value, ${column})`);
  if (type !== "time") return text;
  return sql`ifNull(toString(toDate32(parseDateTime64BestEffortOrNull(${text}, 3, ${timeZone}))), '')`;
}

export const metricTags = new RecipeTags<MetricTagDefinition>({
  source: METRIC_SOURCE,
  schema: metricTagDefinitionSchema,

  async readState({ db }, { workspace }, { metric }) {
    const row = await db.metric.findUnique({ where: { id: metric }, select: { result: true } });
    return [row && resultOf(row)?.version, workspace.timeZone];
  },

  async assign(bench, assignments, tag, { metric, column }) {
    const { db, warehouse } = bench.stores;
    const { result, type, shape } = findColumn(await findMetric(db, metric), column);
    if (shape.kind !== tag.kind || shape.multiple !== tag.multiple) {
      throw new CorralError("metricTag.kindChanged", { column, tag: tag.key });
    }
    bench.progress(0.1, notice("metricTag.reading"));
    const isKnown = isMember(bench.sets.everyone, warehouse.buckets);
    const cell = cellOf(column, type, bench.catalog.workspace.timeZone);
    const rows = sql`(SELECT code, cell
      FROM ${warehouse.gathered(sql`SELECT id, code FROM dictionary WHERE ${isKnown}`)} AS users
      JOIN (SELECT key AS id, ${cell} AS cell FROM ${resultTable(result.version)}
        WHERE ${isNotParted(bench.catalog.workspace, result)}) AS found USING id)`;
    const select = selectAssignments(tag.kind, rows);
    // A list may repeat an item, and a value's weight is taken for its number of users.
    const once = tag.multiple ? sql`ORDER BY code, key LIMIT 1 BY code, key` : sql``;
    await bench.run(sql`INSERT INTO ${assignments} ${select} ${once}`, {
      query_plan_join_swap_table: 0,
    });
    return { warnings: [], inputs: [] };
  },
});
