import { buildPackage } from "#activation/packages/build";
import { emptyPackages } from "#activation/packages/discard";
import { findLatestPackage } from "#activation/packages/latest";
import { activeLinks } from "#activation/packages/read-links";
import type { WriteContext } from "#kernel/jobs/context";
import { removeLooseFiles } from "#kernel/uploads/loose";
import { isCorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";

/** Removes every file that may hold an erased user, and writes again those that a link leads to or a sync stays at. */
export async function rebuildAffected(
  context: WriteContext,
): Promise<{ rebuilt: number; warnings: Notice[] }> {
  const { stores, signal } = context;
  const { db } = stores;
  const { erasures } = await db.workspace.findFirstOrThrow();
  const stale = { builtAt: { not: null }, expiredAt: null, cleanOf: { lt: erasures } };
  await db.$transaction((transaction) =>
    emptyPackages(transaction, { ...stale, edition: { not: null } }),
  );
  await removeLooseFiles(stores);

  const wanted = [];
  for (const row of await db.package.findMany({
    where: stale,
    include: { links: { where: activeLinks() }, syncs: true },
  })) {
    const isLatest =
      row.outputId !== null && (await findLatestPackage(db, row.outputId))?.id === row.id;
    if (isLatest || row.links.length > 0 || row.syncs.length > 0) wanted.push(row);
  }
  const warnings: Notice[] = [];
  for (const [index, { id }] of wanted.entries()) {
    const progress: WriteContext["progress"] = (fraction) =>
      context.progress((index + fraction) / wanted.length, notice("erasure.rebuilding"));
    try {
      await buildPackage({ ...context, progress }, id, (work) => db.$transaction(work));
    } catch (error) {
      // One package that cannot be written keeps no other from being served again.
      if (!isCorralError(error) || signal.aborted) throw error;
      warnings.push(notice("erasure.notRebuilt", { id, reason: error.message }));
    }
  }
  return { rebuilt: wanted.length - warnings.length, warnings };
}
