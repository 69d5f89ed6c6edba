// A stamp is a digest of all that a run reads. When it changes, a run "on change" is due.
import { hash } from "node:crypto";
import type { Catalog, CatalogAudience, Layer } from "../../kernel/catalog/catalog";
import { type Entry, entriesBehind, isTag, rulesOf, usesOfRule } from "../../kernel/catalog/uses";
import { stampOfList } from "../../library/suppression/list";
import type { Prisma } from "../../platform/db/generated/client";
import type { Transaction } from "../../platform/db/types";
import { formatSchema } from "../../shared/packages";
import type { RuleContent } from "../../shared/rule";
import { today } from "../../shared/values";
import { withAllOptions } from "../packages/format";

function digest(state: unknown): string {
  return hash("sha256", JSON.stringify(state), "base64url").slice(0, 22);
}

function newest({ layers }: { layers: readonly Layer[] }): number | undefined {
  return layers.at(-1)?.allocation;
}

/** A delivery's own arms are left out, or each of its runs would call for another. */
function stateBehind(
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
  ];
}

export function stampOfAudience(
  catalog: Catalog,
  audience: CatalogAudience,
  now = new Date(),
): string {
  return digest(stateBehind(catalog, [audience.rule], now));
}

export async function stampOfDelivery(
  db: Transaction,
  catalog: Catalog,
  delivery: Prisma.DeliveryGetPayload<{ include: { outputs: true } }>,
  now = new Date(),
): Promise<string> {
  const outputs = delivery.outputs.toSorted((left, right) => left.id.localeCompare(right.id));
  const formats = await Promise.all(
    outputs.map(({ format }) => withAllOptions(db, formatSchema.parse(format))),
  );
  const rules = [
    catalog.requireAudience(delivery.audienceId).rule,
    ...formats.flatMap(({ preset }) => catalog.workspace.consent.get(preset) ?? []),
    ...formats.flatMap(({ columns }) =>
      columns.map((tag): RuleContent => ({ version: 1, root: { type: "has", tag } })),
    ),
  ];
  const identifiers = catalog.identifierTypes.filter(({ key }) =>
    formats.some(({ idType }) => key.split(":")[0] === idType),
  );
  return digest([
    delivery.revision,
    formats,
    stateBehind(catalog, rules, now, delivery.id),
    identifiers.map(newest),
    await stampOfList(db, catalog),
  ]);
}
