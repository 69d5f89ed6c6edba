// What an edit of a destination means for its syncs.

import { isDeepStrictEqual } from "node:util";
import { partition } from "es-toolkit";
import type { Actor } from "#kernel/actor/actor";
import { loadCatalog } from "#kernel/catalog/load";
import type { Destination as DestinationRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { type Remote, remoteSchema } from "#shared/destinations";
import { CorralError } from "#shared/errors";
import { foldName } from "#shared/text";
import { settleApproval } from "../deliveries/approved";
import { CURRENT } from "../links/holdings";
import type { Field } from "../platforms/kit/define";
import { listSyncsAt } from "./same-place";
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
  if (!changes(edit, ({ isPlace }) => isPlace)) return;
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
  if (count === 0) return;
  if (!edit.hasMoved) throw new CorralError("destination.placeChange", { name, count });
  // What is on its way would arrive at the old place after the move. A run that waits has nothing on its way.
  const isWaiting = (edit.before.throttledUntil?.getTime() ?? 0) > Date.now();
  const running = await transaction.sync.count({
    where: { destinationId, job: { state: "running" } },
  });
  if (running > 0 && !isWaiting) throw new CorralError("destination.isSending", { name });
}

/** A remote that is yet to be made has only its name. */
function isSameRemote(left: Remote, right: Remote): boolean {
  return left.id && right.id ? left.id === right.id : foldName(left.name) === foldName(right.name);
}

/** Another destination may lead to the new place already. */
async function refuseSharedRemotes(transaction: Transaction, { after }: Edit): Promise<void> {
  const syncs = await listSyncsAt(transaction, after);
  const [own, others] = partition(syncs, ({ destinationId }) => destinationId === after.id);
  const taken = others.map(({ remote }) => remoteSchema.parse(remote));
  const shared = own
    .map(({ remote }) => remoteSchema.parse(remote))
    .find((remote) => taken.some((other) => isSameRemote(remote, other)));
  if (shared) throw new CorralError("destination.sharedRemote", { remote: shared.name });
}

export async function followEdit(
  transaction: Transaction,
  actor: Actor,
  edit: Edit,
): Promise<void> {
  if (changes(edit, ({ isPlace }) => isPlace)) await refuseSharedRemotes(transaction, edit);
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
