// What a metric reads, which is what it waits for.

import { namesIn } from "../../engine/user-sql/views";
import type { Catalog } from "../../kernel/catalog/catalog";
import type { EventName } from "../../kernel/catalog/events";
import type { Metric as MetricRow } from "../../platform/db/generated/client";
import type { Transaction } from "../../platform/db/types";
import { CorralError } from "../../shared/errors";
import type { MetricDefinition, MetricQuery } from "../../shared/metrics";
import { type Notice, notice } from "../../shared/notices";
import { nodeId } from "../../shared/tasks";
import { foldName } from "../../shared/text";
import { definitionOf } from "./record";

type Reading = Pick<MetricQuery, "query" | "events">;

/** A text that `event` is compared with, alone or in a list. */
const COMPARED = /\bevent\s*(?:==?|!=|<>|(?:NOT\s+)?IN\s*[([])((?:[\s,]*'(?:[^'\\]|\\.)*')+)/gi;

export function readsEvents({ query }: Reading): boolean {
  return namesIn(query, ["events"]).length > 0;
}

/** Of the `nodes` of the lineage graph, those that it reads. */
export function inputsOfMetric(metric: MetricRow, nodes: readonly string[]): string[] {
  const reading = definitionOf(metric);
  const words = new Set(reading.query.match(/\w+/g));
  const listed = reading.events.map((event) => nodeId("event", foldName(event)));
  const events =
    listed.length > 0 ? listed : nodes.filter((id) => id.startsWith(nodeId("event", "")));
  const lookups = [...words].map((word) => nodeId("lookup", word));
  return [...(readsEvents(reading) ? events : []), ...lookups].filter((id) => nodes.includes(id));
}

/** A likely reading of the text, which is good enough to catch a slip. */
function comparedEvents(
  { workspace }: Catalog,
  query: string,
): { text: string; known: EventName | undefined }[] {
  return [...query.matchAll(COMPARED)]
    .flatMap(([, list = ""]) => [...list.matchAll(/'((?:[^'\\]|\\.)*)'/g)])
    .map(([, quoted = ""]) => quoted.replace(/\\(.)/g, "$1"))
    .map((text) => ({ text, known: workspace.events.names.get(foldName(text)) }));
}

/** Either slip would quietly count nothing. */
export function refuseUnlistedEvents(catalog: Catalog, { query, events }: Reading): void {
  for (const { text, known } of comparedEvents(catalog, query)) {
    if (known && text !== known.key)
      throw new CorralError("metric.eventCase", { text, key: known.key });
    if (known && events.length > 0 && !events.map(foldName).includes(known.key)) {
      throw new CorralError("metric.eventNotListed", { event: known.name });
    }
  }
}

export function warnOfUnknownEvents(catalog: Catalog, { query, events }: Reading): Notice[] {
  const named = new Set([...events, ...comparedEvents(catalog, query).map(({ text }) => text)]);
  return [...named]
    .filter((event) => !catalog.workspace.events.names.has(foldName(event)))
    .map((event) => notice("event.unknown", { event }));
}

export async function refuseIfMetricsNeed(db: Transaction, table: string): Promise<void> {
  const reads = ({ query, engagement }: MetricDefinition): boolean =>
    namesIn(query, [table]).length > 0 || engagement?.lookup?.table === table;
  const users = (await db.metric.findMany()).map(definitionOf).filter(reads);
  if (users.length === 0) return;
  const dependants = users.map(({ name }) => `“${name}”`).join(", ");
  throw new CorralError("lookup.inUse", { table, count: users.length, dependants });
}
