// What a sync's destination should hold at this moment.

import type { Stores } from "#kernel/stores";
import { digest } from "#library/audiences/stamp";
import type { Package as PackageRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { findLatestPackage } from "../../packages/latest";
import { findServed, type Served } from "../../packages/trim/current";
import { type SyncRow, updateOwn } from "./record";

export interface Goal {
  /** The package less the opt-outs, or null for nobody. */
  readonly served: Served | null;
  /** It holds nobody of this many erasures. */
  readonly cleanOf: number;
  /** Equal to the sync's once a run has reached it. */
  readonly stamp: string;
}

/** The ID of the package to send. Unset while there is none that the sync may send. */
export function choosePackageId(
  sync: SyncRow,
  latest: Pick<PackageRow, "id" | "snapshotId"> | undefined,
): string | undefined {
  if (!sync.isApproved) return undefined;
  if (sync.isPaused) return sync.packageId ?? undefined;
  return latest && (latest.snapshotId ?? 0) > sync.afterSnapshotId ? latest.id : undefined;
}

export async function findPackageId(db: Transaction, sync: SyncRow): Promise<string | undefined> {
  return choosePackageId(sync, await findLatestPackage(db, sync.outputId));
}

export async function findGoal(stores: Stores, sync: SyncRow): Promise<Goal | undefined> {
  const { revision } = sync;
  if (sync.isEmptying) return { served: null, cleanOf: sync.cleanOf, stamp: digest([revision]) };
  const packageId = await findPackageId(stores.db, sync);
  if (packageId === undefined) return undefined;
  const served = await findServed(stores, packageId);
  const { linesId, cleanOf } = served;
  return { served, cleanOf, stamp: digest([revision, linesId, cleanOf]) };
}

/** Records that the package is about to leave. A first one starts the sync off clean of the erasures before it. */
export async function beginPackage(
  transaction: Transaction,
  sync: SyncRow,
  { id, cleanOf }: PackageRow,
): Promise<void> {
  await updateOwn(transaction, sync, { packageId: id, ...(!sync.packageId && { cleanOf }) });
  await transaction.package.updateMany({
    where: { id, takenAt: null },
    data: { takenAt: new Date() },
  });
}
