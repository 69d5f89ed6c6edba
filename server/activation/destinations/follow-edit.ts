// What an edit of a destination means for its syncs.

import { isDeepStrictEqual } from "node:util";
import type { Actor } from "#kernel/actor/actor";
import { loadCatalog } from "#kernel/catalog/load";
import type { Destination as DestinationRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { settleApproval } from "../deliveries/approved";
import { CURRENT } from "../links/holdings";
import type { Field } from "../platforms/kit/define";
import { storedSettings } from "./settings";

interface Edit {
  readonly before: DestinationRow;
  readonly after: DestinationRow;
  readonly hasMoved: boolean;
}

function changes(
  { before, after }: Edit,
  isWanted: (field: Field) => boolean | undefined,
): boolean {
  return !isDeepStrictEqual(storedSettings(before, isWanted), storedSettings(after, isWanted));
}

/** Members who were left behind at the old place would be out of the reach of opt-outs. */
async function refuseLeavingMembers(transaction: Transaction, edit: Edit): Promise<void> {
  const { id: destinationId, name } = edit.after;
  if (changes(edit, ({ isAccount }) => isAccount)) {
    const where = { destinationId, packageId: { not: null } };
    const count = await transaction.sync.count({ where });
    if (count > 0) throw new CorralError("destination.accountChange", { name, count });
  }
  if (edit.hasMoved || !changes(edit, ({ isPlace }) => isPlace)) return;
  const count = await transaction.sync.count({
    where: {
      destinationId,
      OR: [
        { link: { holdings: { some: CURRENT } } },
        { plans: { some: {} } },
        { erasuresAtRestore: { not: null } },
      ],
    },
  });
  if (count > 0) throw new CorralError("destination.placeChange", { name, count });
}

export async function followEdit(
  transaction: Transaction,
  actor: Actor,
  edit: Edit,
): Promise<void> {
  await refuseLeavingMembers(transaction, edit);
  const { before, after } = edit;
  const where = { destinationId: after.id };
  const mustResend = changes(edit, ({ isPlace, callsForResend }) => isPlace || callsForResend);
  await transaction.sync.updateMany({
    where,
    data: {
      revision: { increment: 1 },
      ...(mustResend && { wantsResend: true }),
      ...(!after.needsApproval && { isApproved: true }),
    },
  });
  if (before.needsApproval === after.needsApproval) return;
  const catalog = await loadCatalog(transaction);
  for (const { output } of await transaction.sync.findMany({ where, include: { output: true } }))
    await settleApproval(transaction, catalog, output.deliveryId, actor);
}
