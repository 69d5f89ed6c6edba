// A metric as it is stored.
import { z } from "zod";
import type { Metric as MetricRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { raw, type Sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { type MetricDefinition, metricDefinitionSchema, metricResultSchema } from "#shared/metrics";
import { foldName } from "#shared/text";

const storedResultSchema = metricResultSchema.extend({
  version: z.int(),
  /** For features: the number of erasures whose users have been removed. While there are later ones, readers filter those out. */
  cleanOf: z.int(),
  /** The number of the merged users' copies of events that it read. Only an undo or a split changes that. */
  mirror: z.int().optional(),
  /** From the moment that it was due to its publishing. */
  computeSeconds: z.number(),
});
export type StoredResult = z.infer<typeof storedResultSchema>;

export function definitionOf({ definition }: Pick<MetricRow, "definition">): MetricDefinition {
  return metricDefinitionSchema.parse(definition);
}

export function resultOf({ result }: Pick<MetricRow, "result">): StoredResult | undefined {
  return result === null ? undefined : storedResultSchema.parse(result);
}

/** On the first shard: each row's `key`, its `rank`, and its `value` as JSON. A merged user's has their `parts` too. */
export function resultTable(allocation: number): Sql {
  return raw(`metric_${allocation}`);
}

/** By ID, or else by name. */
export async function findMetric(db: Transaction, reference: string): Promise<MetricRow> {
  const rows = await db.metric.findMany({
    where: { OR: [{ id: reference }, { foldedName: foldName(reference) }] },
  });
  const row = rows.find(({ id }) => id === reference) ?? rows[0];
  if (!row) throw new CorralError("metric.notFound", { metric: reference });
  return row;
}

/** Nothing if it has been deleted. */
export async function lockMetric(transaction: Transaction, id: string): Promise<MetricRow | null> {
  await transaction.$queryRaw`SELECT id FROM "Metric" WHERE id = ${id} FOR UPDATE`;
  return transaction.metric.findUnique({ where: { id } });
}
