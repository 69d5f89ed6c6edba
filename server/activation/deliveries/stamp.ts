import { type Catalog, plainKeyOf } from "#kernel/catalog/catalog";
import { digest } from "#library/audiences/stamp";
import { newest, stateBehind } from "#library/audiences/state";
import { stampOfList } from "#library/suppression/list";
import type { Prisma } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { formatSchema, idsOf } from "#shared/packages";
import type { RuleContent } from "#shared/rule";
import { withAllOptions } from "../packages/format";
import { asApproved } from "./approved";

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
  const { catalog: approved } = await asApproved(db, catalog, delivery);
  const rules = [
    approved.requireAudience(delivery.audienceId).rule,
    ...formats.flatMap(({ preset }) => catalog.workspace.consent.get(preset) ?? []),
    ...formats.flatMap(({ columns }) =>
      columns.map((tag): RuleContent => ({ version: 1, root: { type: "has", tag } })),
    ),
  ];
  const identifiers = catalog.identifierTypes.filter((type) =>
    formats.flatMap(idsOf).some(({ idType }) => plainKeyOf(type) === idType),
  );
  return digest([
    delivery.revision,
    // An empty list is left out, so that the stamps of earlier releases, which had none, still match.
    formats.map(({ moreIds, ...format }) => (moreIds.length > 0 ? { ...format, moreIds } : format)),
    stateBehind(approved, rules, now, delivery.id),
    identifiers.map(newest),
    await stampOfList(db, catalog),
  ]);
}
