import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { changeCatalog } from "#kernel/catalog/change";
import { isPaused } from "#kernel/catalog/paused";
import type { Stores } from "#kernel/stores";
import { forgetOriginal, refuseIfOriginalIsAhead } from "../privacy/ledger/original";

export async function resumeWorkspace(stores: Stores, actor: Actor): Promise<{ resumed: boolean }> {
  if (await isPaused(stores)) await refuseIfOriginalIsAhead(stores);
  const result = await changeCatalog(stores, async (transaction) => {
    const { count } = await transaction.workspace.updateMany({
      where: { pausedAt: { not: null } },
      data: { pausedAt: null },
    });
    if (count > 0) {
      const subject = { subjectType: "workspace", subjectId: "1" };
      await recordAudit(transaction, actor, { action: "workspace.resume", ...subject });
    }
    return { resumed: count > 0 };
  });
  await forgetOriginal(stores.settings);
  return result;
}
