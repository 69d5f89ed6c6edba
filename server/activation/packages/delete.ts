import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import { removeLooseFiles } from "#kernel/uploads/loose";
import { CorralError } from "#shared/errors";
import { requireExport } from "../snapshots/access";
import { discardPackages } from "./discard";
import { findLatestPackage } from "./latest";
import { readPackage } from "./read";

/** The package's links stop working at once. */
export async function deletePackage(
  stores: Stores,
  actor: Actor,
  packageId: string,
): Promise<{ id: string }> {
  const found = await readPackage(stores, actor, packageId);
  requireExport(actor, found);
  const { id, audienceId, audienceName, preset, idType, hash, moreIds, outputId } = found;
  await stores.db.$transaction(async (transaction) => {
    // Without an output's latest package, its links would serve an older one.
    if (outputId && (await findLatestPackage(transaction, outputId))?.id === id)
      throw new CorralError("package.isLatest");
    if ((await transaction.sync.count({ where: { packageId: id } })) > 0)
      throw new CorralError("sync.needsPackage");
    await discardPackages(transaction, { id });
    await recordAudit(transaction, actor, {
      action: "package.delete",
      subjectId: id,
      before: { audienceId, audienceName, preset, idType, hash, moreIds },
    });
  });
  await removeLooseFiles(stores);
  return { id };
}
