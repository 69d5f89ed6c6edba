import type { Catalog } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { remoteOf, WITH_PARTS } from "./state/record";

interface Confirmation {
  readonly syncId: string;
  readonly destination: string;
  readonly remote: string;
  /** The destination has confirmed the removal of everyone in this many erasures. */
  readonly cleanOf: number;
}

/** A platform that is still working on a plan has confirmed only what it had before that. */
export async function listConfirmations(
  db: Transaction,
  { hidden }: Catalog,
  syncId?: string,
): Promise<Confirmation[]> {
  const syncs = await db.sync.findMany({
    where: { id: syncId, OR: [{ packageId: { not: null } }, { erasuresAtRestore: { not: null } }] },
    include: { ...WITH_PARTS, plans: { select: { cleanOf: true } } },
    orderBy: { createdAt: "asc" },
  });
  return syncs.map((sync) => ({
    syncId: sync.id,
    destination: sync.destination.name,
    remote: hidden?.audienceIds.includes(sync.output.delivery.audienceId)
      ? "…"
      : remoteOf(sync).name,
    cleanOf: Math.min(
      sync.packageId ? sync.cleanOf : Infinity,
      sync.erasuresAtRestore ?? Infinity,
      ...sync.plans.map(({ cleanOf }) => cleanOf),
    ),
  }));
}
