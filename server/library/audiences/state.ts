import {
  type Catalog,
  type CatalogAudience,
  type Layer,
  plainKeyOf,
} from "#kernel/catalog/catalog";
import { epochOf } from "#kernel/catalog/events";
import { type Entry, entriesBehind, isTag, rulesOf, usesOfRule } from "#kernel/catalog/uses";
import type { RuleContent } from "#shared/rule";
import { today } from "#shared/values";
import { digest } from "./stamp";

export function newest({ layers }: { layers: readonly Layer[] }): number | undefined {
  return layers.at(-1)?.allocation;
}

/** The state of all that the rules read. A delivery's own arms are left out, since each run changes them and would start another. */
export function stateBehind(
  catalog: Catalog,
  rules: readonly RuleContent[],
  now: Date,
  deliveryId?: string,
): unknown {
  const { everyoneStamp, events, lookups, timeZone } = catalog.workspace;
  const entries = [...entriesBehind(catalog, rules)];
  const stateOf = (entry: Entry): unknown =>
    isTag(entry)
      ? [entry.id, newest(entry), entry.merges, entry.definition]
      : [entry.rule, entry.deliveryId !== deliveryId && entry.members?.allocation];
  const uses = [...rules, ...entries.flatMap(rulesOf)].map(usesOfRule);
  return [
    rules,
    entries.map(stateOf),
    everyoneStamp,
    uses.some(({ hasRelativeDates }) => hasRelativeDates) && today(now, timeZone),
    uses.flatMap(({ eventKeys }) => eventKeys.map((key) => events.names.get(key)?.revision)),
    uses.flatMap((own) => own.lookups.map((name) => lookups.get(name)?.state)),
    ...catalog.identifierTypes
      .filter((type) => uses.some((own) => own.identifierTypes.includes(plainKeyOf(type))))
      .map(newest),
    ...(uses.some(({ hasDeadlines }) => hasDeadlines) ? [epochOf(now.getTime())] : []),
  ];
}

export function stampOfAudience(
  catalog: Catalog,
  audience: CatalogAudience,
  now = new Date(),
): string {
  return digest(stateBehind(catalog, [audience.rule], now));
}
