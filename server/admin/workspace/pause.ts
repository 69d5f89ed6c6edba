// A restored workspace may be a trial beside the original, so it sends nothing unasked until it is resumed.

import type { Actor } from "../../kernel/actor/actor";
import { recordAudit } from "../../kernel/audit/record";
import { changeCatalog } from "../../kernel/catalog/change";
import { forgetOriginal, refuseIfOriginalIsAhead } from "../privacy/ledger/original";
import type { Stores } from "./open-stores";

export async function isPaused({ catalog }: Stores): Promise<boolean> {
  return (await catalog.read()).workspace.paused;
}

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
