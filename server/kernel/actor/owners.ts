import type { Transaction } from "#platform/db/types";
import type { Named } from "#shared/audiences";

export function listOwners(db: Transaction): Promise<Named[]> {
  return db.account.findMany({
    where: { deactivatedAt: null },
    select: { id: true, name: true },
    orderBy: { name: "asc" },
  });
}
