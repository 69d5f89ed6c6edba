import type { Catalog, CatalogTag } from "../../kernel/catalog/catalog";
import type { Transaction } from "../../platform/db/types";
import { CorralError } from "../../shared/errors";

export async function refuseIfOutputNeeds(
  transaction: Transaction,
  { hidden }: Catalog,
  { key }: CatalogTag,
): Promise<void> {
  const deliveries = await transaction.delivery.findMany({
    where: { outputs: { some: { format: { path: ["columns"], array_contains: [key] } } } },
    orderBy: { name: "asc" },
  });
  if (deliveries.length === 0) return;
  const names = deliveries.map(({ name, audienceId }) =>
    hidden?.audienceIds.includes(audienceId) ? "…" : name,
  );
  throw new CorralError("delivery.needsTag", { tag: key, deliveries: names.join(", ") });
}
