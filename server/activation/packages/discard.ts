// Each of these is part of a transaction. `removeLooseFiles` and the collector free what they let go of.

import { discardFiles } from "#kernel/uploads/loose";
import type { Prisma } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { discardSnapshots } from "../snapshots/edit";
import { keysOf } from "./files/store";

export async function discardChangeSets(
  transaction: Transaction,
  where: Prisma.ChangeSetWhereInput,
): Promise<void> {
  const rows = await transaction.changeSet.findMany({ where });
  await discardFiles(
    transaction,
    rows.flatMap(({ add, remove }) => [...keysOf(add), ...keysOf(remove)]),
  );
  await transaction.changeSet.deleteMany({
    where: { linesId: { in: rows.map(({ linesId }) => linesId) } },
  });
}

/** Also discards the add and remove files that lead to the trims. */
export async function discardTrims(
  transaction: Transaction,
  where: Prisma.TrimWhereInput,
): Promise<void> {
  const rows = await transaction.trim.findMany({ where });
  const editions = { in: rows.map(({ linesId }) => linesId) };
  await discardFiles(
    transaction,
    rows.flatMap(({ files }) => keysOf(files)),
  );
  await discardChangeSets(transaction, { targetId: editions });
  await transaction.trim.deleteMany({ where: { linesId: editions } });
}

/** Discards the packages' files. Their rows stay, with their figures. */
export async function emptyPackages(
  transaction: Transaction,
  where: Prisma.PackageWhereInput,
  data: Prisma.PackageUncheckedUpdateManyInput = {},
): Promise<void> {
  for (const { id, edition, files } of await transaction.package.findMany({ where })) {
    const { count } = await transaction.package.updateMany({
      where: { id, edition },
      data: { files: [], edition: null, linesId: null, ...data },
    });
    if (count === 0) continue;
    await discardFiles(transaction, keysOf(files));
    await discardChangeSets(transaction, { packageId: id });
    await discardTrims(transaction, { packageId: id });
  }
}

export async function discardPackages(
  transaction: Transaction,
  where: Prisma.PackageWhereInput,
): Promise<void> {
  const rows = await transaction.package.findMany({ where });
  await emptyPackages(transaction, where);
  await transaction.package.deleteMany({ where: { id: { in: rows.map(({ id }) => id) } } });
  // A package that nobody took reached nobody, so it excludes nobody from later ones.
  const untaken = rows.flatMap(({ id, takenAt }) => (takenAt ? [] : id));
  await transaction.exposure.deleteMany({ where: { packageId: { in: untaken } } });
  const snapshots = rows.flatMap(({ snapshotId }) => snapshotId ?? []);
  await discardSnapshots(transaction, {
    allocationId: { in: snapshots },
    series: null,
    name: null,
  });
}
