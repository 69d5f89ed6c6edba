import type { Package as PackageRow, Prisma } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";

/** An output's built packages, by the age of their snapshots, which a rebuild does not change. */
export const NEWEST_FIRST = {
  where: { builtAt: { not: null }, expiredAt: null },
  orderBy: [{ snapshotId: "desc" }, { createdAt: "desc" }],
} satisfies Prisma.PackageFindManyArgs;

export function listNewestPackages(
  db: Transaction,
  outputId: string,
  take: number,
): Promise<PackageRow[]> {
  return db.package.findMany({ ...NEWEST_FIRST, where: { ...NEWEST_FIRST.where, outputId }, take });
}

export async function findLatestPackage(
  db: Transaction,
  outputId: string,
): Promise<PackageRow | undefined> {
  return (await listNewestPackages(db, outputId, 1))[0];
}
