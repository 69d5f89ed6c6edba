import { recordAudit } from "../audit/record";
import type { Actor } from "../auth/actor";
import type { Stores } from "../stores";
import { retireVersion } from "../versions/draft";
import { readPackage } from "./read";

/** Its links stop working at once. */
export async function deletePackage(
  stores: Stores,
  actor: Actor,
  packageId: string,
): Promise<{ id: string }> {
  const { id, audienceName, idType, hash } = await readPackage(stores, actor, packageId);
  const fileKey = await stores.db.$transaction(async (transaction) => {
    const deleted = await transaction.package.delete({ where: { id } });
    if (deleted.snapshotId !== null) {
      const unused = { versionId: deleted.snapshotId, packages: { none: {} } };
      const { count } = await transaction.snapshot.deleteMany({ where: unused });
      if (count > 0) await retireVersion(transaction, deleted.snapshotId);
    }
    const before = { audienceName, idType, hash };
    await recordAudit(transaction, actor, {
      action: "package.delete",
      subjectType: "package",
      subjectId: id,
      before,
    });
    return deleted.fileKey;
  });
  if (fileKey) await stores.files.remove(fileKey);
  return { id };
}
