import type { Package as PackageRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";

/** The output's built packages, by the age of their snapshots, which a rebuild does not change. */
export function listNewestPackages(
  db: Transaction,
  outputId: string,
  take: number,
): Promise<PackageRow[]> {
  return db.package.findMany({
    where: { outputId, builtAt: { not: null }, expiredAt: null },
    orderBy: [{ snapshotId: "desc" }, { createdAt: "desc" }],
    take,
  });
}

export async function findLatestPackage(
  db: Transaction,
  outputId: string,
): Promise<PackageRow | undefined> {
  return (await listNewestPackages(db, outputId, 1))[0];
}
