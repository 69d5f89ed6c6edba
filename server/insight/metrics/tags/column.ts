import type { Metric as MetricRow } from "#platform/db/generated/client";
import { CorralError } from "#shared/errors";
import type { MetricColumn } from "#shared/metrics";
import type { Tag, TagKind } from "#shared/tags";
import { definitionOf, resultOf, type StoredResult } from "../record";

const KINDS: Record<Exclude<MetricColumn["type"], "object">, TagKind> = {
  text: "choice",
  list: "choice",
  integer: "number",
  number: "number",
  date: "date",
  time: "date",
  boolean: "boolean",
};

interface ServedColumn {
  readonly result: StoredResult;
  readonly type: MetricColumn["type"];
  /** Of the tag that it makes. */
  readonly shape: Pick<Tag, "kind" | "multiple">;
}

/** Refuses a column that cannot be a tag. */
export function findColumn(metric: MetricRow, column: string): ServedColumn {
  const { name, perUser } = definitionOf(metric);
  if (!perUser) throw new CorralError("metricTag.notPerUser", { name });
  const result = resultOf(metric);
  if (!result) throw new CorralError("metric.notComputed", { name });
  const type = result.columns.find((own) => own.name === column)?.type;
  if (!type) {
    const columns = result.columns.map((own) => own.name).join(", ");
    throw new CorralError("metric.noColumn", { column, columns });
  }
  if (type === "object") throw new CorralError("metricTag.badColumn", { column });
  return { result, type, shape: { kind: KINDS[type], multiple: type === "list" } };
}
