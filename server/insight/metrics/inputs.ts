// What a metric reads, which is what it waits for.

import { namesIn } from "#engine/user-sql/views";
import type { Catalog } from "#kernel/catalog/catalog";
import type { EventName } from "#kernel/catalog/events";
import { CorralError } from "#shared/errors";
import type { MetricQuery } from "#shared/metrics";
import { type Notice, notice } from "#shared/notices";
import { foldName } from "#shared/text";

type Reading = Pick<MetricQuery, "query" | "events">;

/** A text that `event` is compared with, alone or in a list. */
const COMPARED = /\bevent\s*(?:==?|!=|<>|(?:NOT\s+)?IN\s*[([])((?:[\s,]*'(?:[^'\\]|\\.)*')+)/gi;

export function readsEvents({ query }: Reading): boolean {
  return namesIn(query, ["events"]).length > 0;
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

/** Refuses an event name in the wrong case, or missing from the metric's list. Either would silently count nothing. */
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
