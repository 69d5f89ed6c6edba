import type { Outcome, Publication } from "#engine/layers/outcome";
import { keepAllocation, retireAllocation } from "#kernel/allocations/draft";
import type { Catalog } from "#kernel/catalog/catalog";
import { readRevision } from "#kernel/catalog/load";
import { readDeletedPersonalKeys } from "#library/personal/tags";
import { restrictionOfKey } from "#library/tags/restricted-keys";
import { databaseNow } from "#platform/db/lease";
import type { Transaction } from "#platform/db/types";
import { TRACKING_SOURCE } from "#shared/tags";
import { foldName } from "#shared/text";

/** Puts the new layer on top of each of its tags and identifier types. Returns the tags' IDs. */
export async function pointToLayers(
  transaction: Transaction,
  catalog: Catalog,
  publication: Publication,
  outcome: Outcome,
): Promise<number[]> {
  const { newLayer, amendment, replace, source, onlyWithdraws } = publication;
  const { erasures } = catalog.workspace;
  const revision = await readRevision(transaction);
  const tagIds: number[] = [];
  const now = await databaseNow(transaction);
  const outgoing = {
    retiredAt: null,
    ...(replace ? {} : { allocationId: { in: [...outcome.covered] } }),
  };
  const allocationId = newLayer.allocation;
  // Layers are ordered by revision, so the amendment takes one of its own.
  const onTop = amendment && { allocationId: amendment.allocation, revision: revision + 1 };
  if (amendment) {
    await transaction.workspace.updateMany({ data: { revision: { increment: 1 } } });
    await keepAllocation(transaction, amendment.allocation, amendment.users, erasures);
  }
  const personalKeys = await readDeletedPersonalKeys(transaction);
  const isTracked = source.type === TRACKING_SOURCE;

  for (const { incoming, users, valueCount } of outcome.tags) {
    const { name, kind, caseSensitive, field, layout } = incoming;
    const amended = amendment?.tags.find((tag) => tag.field === field);
    const { multiple } = amended ?? incoming;
    const dimensions = [...(incoming.dimensions ?? [])];
    const loaded = { kind, caseSensitive, dimensions, users, valueCount, source, loadedAt: now };
    const { id: tagId } = await transaction.tag.upsert({
      where: { foldedKey: foldName(name) },
      create: {
        ...loaded,
        multiple,
        key: name,
        foldedKey: foldName(name),
        name,
        restrictedAt: restrictionOfKey(catalog, name),
        personalMark: personalKeys.has(foldName(name)) || null,
      },
      update: {
        ...loaded,
        multiple: replace ? multiple : multiple || undefined,
        source: isTracked || onlyWithdraws ? undefined : source,
        loadedAt: onlyWithdraws ? undefined : now,
      },
    });
    tagIds.push(tagId);
    await transaction.tagLayer.updateMany({
      where: { tagId, ...outgoing },
      data: { retiredAt: now },
    });
    await transaction.tagLayer.create({ data: { tagId, allocationId, field, revision, layout } });
    if (onTop && amended)
      await transaction.tagLayer.create({
        data: { tagId, field, layout: amended.layout, ...onTop },
      });
  }
  for (const { field, type } of newLayer.identifiers) {
    await transaction.identifierLayer.updateMany({
      where: { typeId: type.id, ...outgoing },
      data: { retiredAt: now },
    });
    await transaction.identifierLayer.create({
      data: { typeId: type.id, allocationId, field, revision },
    });
    if (onTop)
      await transaction.identifierLayer.create({ data: { typeId: type.id, field, ...onTop } });
  }

  await keepAllocation(
    transaction,
    allocationId,
    newLayer.users,
    outcome.holdsErased ? 0 : erasures,
  );
  return tagIds;
}

export async function pointToEveryone(
  transaction: Transaction,
  { workspace }: Catalog,
  { source, isContinuous }: Publication,
  outcome: Outcome,
): Promise<void> {
  const now = new Date();
  const isTracked = source.type === TRACKING_SOURCE;
  await keepAllocation(transaction, outcome.everyone.allocation, outcome.everyone.users);
  await retireAllocation(transaction, workspace.everyone.allocation);
  await transaction.workspace.updateMany({
    data: {
      everyoneAllocation: outcome.everyone.allocation,
      everyoneCount: outcome.everyone.users,
      publishedAt: isTracked || isContinuous ? undefined : now,
      trackedAt: isContinuous ? now : undefined,
    },
  });
}
