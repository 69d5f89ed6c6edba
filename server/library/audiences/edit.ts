import { isDeepStrictEqual } from "node:util";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { CatalogAudience } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import { loadCatalogFor } from "#kernel/catalog/load";
import { refuseIfLocked } from "#kernel/catalog/locks";
import type { Stores } from "#kernel/stores";
import type { Transaction } from "#platform/db/types";
import { type AudienceEdit, type AudienceSummary, LABELS_PER_AUDIENCE } from "#shared/audiences";
import { CorralError } from "#shared/errors";
import { foldName } from "#shared/text";
import { readSummary } from "./read";
import { countVersion } from "./save";
import { contentOf, findVersion } from "./versions";
import { refuseConflict, writeVersion } from "./write-version";

/** Labels are added and removed, never set, so two people's edits both count. */
function relabel(labels: string[], { addLabels = [], removeLabels = [] }: AudienceEdit): string[] {
  const removed = new Set(removeLabels.map(foldName));
  const result = [...labels.filter((label) => !removed.has(foldName(label))), ...addLabels].filter(
    (label, index, all) => all.map(foldName).indexOf(foldName(label)) === index,
  );
  if (result.length > LABELS_PER_AUDIENCE) {
    throw new CorralError("audience.tooManyLabels", { limit: LABELS_PER_AUDIENCE });
  }
  return result;
}

/** Changes what no version of the audience holds: the owner, the labels and whether it is archived. */
async function refile(
  transaction: Transaction,
  actor: Actor,
  audience: CatalogAudience,
  edit: AudienceEdit,
): Promise<void> {
  const { id } = audience;
  const owner = { select: { id: true, name: true } };
  const select = { name: true, labels: true, archivedAt: true, owner };
  const before = await transaction.audience.findUnique({ where: { id }, select });
  if (!before) throw new CorralError("audience.notFound", { audience: edit.audience });
  const { ownerId, archived = before.archivedAt !== null } = edit;
  const isHandedOver = ownerId !== undefined && ownerId !== (before.owner?.id ?? null);
  if (isHandedOver || (archived && before.archivedAt === null)) refuseIfLocked(audience);
  const activeOwner = { where: { id: ownerId ?? "", deactivatedAt: null } };
  if (typeof ownerId === "string" && (await transaction.account.count(activeOwner)) === 0) {
    throw new CorralError("audience.unknownOwner");
  }
  const after = await transaction.audience.update({
    where: { id },
    data: {
      ownerId,
      labels: relabel(before.labels, edit),
      archivedAt: archived ? (before.archivedAt ?? new Date()) : null,
    },
    select,
  });
  if (isDeepStrictEqual(before, after)) return;
  const moved = archived !== (before.archivedAt !== null);
  // Archiving dropped its retries, so a run that failed must not count as having tried the last change.
  if (moved && !archived)
    await transaction.schedule.updateMany({ where: { audienceId: id }, data: { jobId: null } });
  await recordAudit(transaction, actor, {
    action: `audience.${moved ? (archived ? "archive" : "unarchive") : "edit"}`,
    subjectType: "audience",
    subjectId: id,
    before,
    after,
  });
}

export async function editAudience(
  stores: Stores,
  actor: Actor,
  edit: AudienceEdit,
): Promise<AudienceSummary> {
  const earlier = await stores.catalog.read();
  const audience = earlier.requireAudience(edit.audience);
  const current = await findVersion(stores, audience, audience.version);
  refuseConflict(current, edit.expectedVersion);
  const { name = current.name, description = current.description } = edit;
  // The canvas saves these two along with the rule, so it must see a change of them as a conflict.
  const reworded =
    (name !== current.name || description !== current.description) &&
    (await countVersion(stores, {
      audience: audience.id,
      name,
      description,
      expectedVersion: current.number,
      content: contentOf(current),
    }));
  await changeCatalog(stores, async (transaction) => {
    const catalog = await loadCatalogFor(actor, transaction, earlier);
    if (reworded) await writeVersion(transaction, actor, reworded);
    await refile(transaction, actor, catalog.requireAudience(audience.id), edit);
  });
  return readSummary(stores, audience.id);
}
