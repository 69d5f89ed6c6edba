import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import { loadCatalogFor } from "#kernel/catalog/load";
import type { Stores } from "#kernel/stores";
import type { Transaction } from "#platform/db/types";
import type { DeliveryEffect, Named } from "#shared/audiences";
import { refuseOutdatedEdit } from "#shared/edits";
import { CorralError } from "#shared/errors";
import type { GroupDraft, PlaceRequest, SavedGroup } from "#shared/priorities";
import { foldName } from "#shared/text";
import { removeAudience } from "../audiences/delete";
import { foreseeEffects } from "../audiences/delivery-effects";
import { writeVersion } from "../audiences/write-version";
import { type Claim, countPlaces, draftPlaces, readClaims, ruleOfPlace } from "./places";
import { type GroupRow, readGroup, requireGroup } from "./read";

const LONGEST_NAME = 200;

function nameOfPlace(group: string, { source }: Claim): string {
  return `${group} · ${source.name}`.slice(0, LONGEST_NAME).toWellFormed().trim();
}

function forAudit(
  catalog: Catalog,
  name: string,
  places: readonly { sourceId: string; cap: number | null }[],
): object {
  const named = places.map(({ sourceId, cap }) => ({
    audience: sourceId,
    audienceName: catalog.findAudience(sourceId)?.name,
    cap,
  }));
  return { name, places: named };
}

/** From the last up, since each is built on those above it. One that is in use stops the whole change. */
async function removePlaces(
  transaction: Transaction,
  actor: Actor,
  earlier: Catalog,
  places: GroupRow["places"],
): Promise<void> {
  for (const { audienceId } of places.toReversed()) {
    const catalog = await loadCatalogFor(actor, transaction, earlier);
    await removeAudience(transaction, actor, catalog, catalog.requireAudience(audienceId));
  }
}

/** What saving these places would do to the deliveries that the group feeds. */
export async function foreseeGroup(
  stores: Stores,
  { group, places }: { group: string; places: PlaceRequest[] },
): Promise<DeliveryEffect[]> {
  const catalog = await stores.catalog.read();
  const { id, places: stored } = await requireGroup(stores.db, catalog, group);
  const kept = new Map(
    stored.map(({ sourceId, audienceId }) => [sourceId, catalog.requireAudience(audienceId)]),
  );
  const changed = draftPlaces(id, readClaims(catalog, id, places), kept).filter(
    (place) => !isDeepStrictEqual(place.rule, catalog.findAudience(place.id)?.rule),
  );
  return foreseeEffects(stores, catalog, changed);
}

/** A place keeps its audience for as long as it takes the same one, wherever it moves. `id` is for a new group. */
export async function saveGroup(
  stores: Stores,
  actor: Actor,
  draft: GroupDraft & { id?: string | undefined },
): Promise<SavedGroup> {
  const { name, group } = draft;
  if (z.guid().safeParse(name).success) throw new CorralError("audience.nameLikeId", { name });
  const countedOn = await stores.catalog.read();
  const id = group
    ? (await requireGroup(stores.db, countedOn, group)).id
    : (draft.id ?? randomUUID());
  const figures = await countPlaces(stores, countedOn, id, readClaims(countedOn, id, draft.places));
  const deliveries = group ? await foreseeGroup(stores, { group: id, places: draft.places }) : [];

  await changeCatalog(stores, async (transaction) => {
    const catalog = await loadCatalogFor(actor, transaction, countedOn);
    const before = group ? await requireGroup(transaction, catalog, id) : undefined;
    if (before) refuseOutdatedEdit(before.updatedAt, draft.expectedUpdatedAt);
    const foldedName = foldName(name);
    const where = before ? { foldedName, id: { not: id } } : { OR: [{ foldedName }, { id }] };
    if (await transaction.priorityGroup.count({ where }))
      throw new CorralError("priority.nameTaken", { name });

    const claims = readClaims(catalog, id, draft.places);
    const fields = { name, foldedName, updatedAt: new Date() };
    await transaction.priorityGroup.upsert({
      where: { id },
      create: { id, ...fields },
      update: fields,
    });
    // Without their rows, the places are ordinary audiences, whose rules may be written.
    await transaction.place.deleteMany({ where: { groupId: id } });
    const places: GroupRow["places"] = [];
    for (const [position, claim] of claims.entries()) {
      const { source, cap } = claim;
      const keptId = before?.places.find(({ sourceId }) => sourceId === source.id)?.audienceId;
      const kept = keptId === undefined ? undefined : catalog.requireAudience(keptId);
      const rule = ruleOfPlace(
        id,
        claim,
        places.map(({ audienceId }) => audienceId),
      );
      const isRenamed = before?.name !== name;
      const placeName = kept && !isRenamed ? kept.name : nameOfPlace(name, claim);
      // Nobody typed this name, so the usual advice to choose another would be no help.
      if ((catalog.whole.findAudience(placeName)?.id ?? keptId) !== keptId)
        throw new CorralError("priority.placeNameTaken", { source: source.name, name: placeName });
      const { id: audienceId } =
        kept && !isRenamed && isDeepStrictEqual(kept.rule, rule)
          ? kept
          : await writeVersion(transaction, actor, {
              ...(kept ? { audience: kept.id } : { expectedVersion: 0 }),
              name: placeName,
              content: { rule },
              count: figures[position]?.count ?? 0,
              countedOn,
            });
      places.push({ groupId: id, position, sourceId: source.id, cap, audienceId });
    }
    const gone = before?.places.filter(
      (old) => !places.some(({ sourceId }) => sourceId === old.sourceId),
    );
    await removePlaces(transaction, actor, countedOn, gone ?? []);
    await transaction.place.createMany({ data: places });
    await recordAudit(transaction, actor, {
      action: before ? "priorityGroup.update" : "priorityGroup.create",
      subjectId: id,
      before: before && forAudit(catalog, before.name, before.places),
      after: forAudit(catalog, name, places),
    });
  });
  return { ...(await readGroup(stores, id)), deliveries };
}

export async function deleteGroup(stores: Stores, actor: Actor, group: string): Promise<Named> {
  const earlier = await stores.catalog.read();
  return changeCatalog(stores, async (transaction) => {
    const catalog = await loadCatalogFor(actor, transaction, earlier);
    const { id, name, places } = await requireGroup(transaction, catalog, group);
    await transaction.priorityGroup.delete({ where: { id } });
    await removePlaces(transaction, actor, earlier, places);
    await recordAudit(transaction, actor, {
      action: "priorityGroup.delete",
      subjectId: id,
      before: forAudit(catalog, name, places),
    });
    return { id, name };
  });
}
