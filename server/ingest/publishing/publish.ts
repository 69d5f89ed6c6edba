import { holdingTracking } from "../../engine/event-store/batches";
import { eraseLatecomers } from "../../engine/layers/erased";
import {
  foresee,
  type NewLayer,
  type NewLayerTag,
  type Outcome,
  type Publication,
} from "../../engine/layers/outcome";
import { Workbench } from "../../engine/layers/workbench";
import {
  type Draft,
  keepAllocation,
  retireAllocation,
  withAllocation,
  withDrafts,
} from "../../kernel/allocations/draft";
import type { Catalog, CatalogTag } from "../../kernel/catalog/catalog";
import { finishByChangingCatalog } from "../../kernel/catalog/change";
import { loadCatalogFor } from "../../kernel/catalog/load";
import type { JobContext } from "../../kernel/jobs/define";
import { refuseIfTagInRules } from "../../library/lineage/refusals";
import { readDeletedPersonalKeys } from "../../library/personal/tags";
import { refuseReservedKey } from "../../library/tags/importable";
import { restrictionOfKey } from "../../library/tags/restricted-keys";
import { databaseNow } from "../../platform/db/lease";
import type { Transaction } from "../../platform/db/types";
import { CorralError } from "../../shared/errors";
import type { Notice } from "../../shared/notices";
import { BEHAVIOUR_SOURCE, type TagKind, TRACKING_SOURCE } from "../../shared/tags";
import { foldName } from "../../shared/text";
import { findHandedOver, recordLoadedAnswers } from "../withdrawals/handover";
import { latestAnswer, recordCarried } from "../withdrawals/standing";
import { tagsAtStake } from "../withdrawals/uphold";
import { describeAmendment, stampOfAmendment, writeAmendment } from "./amendment";
import { TagGate } from "./tag-gate";

export type { NewLayer, NewLayerTag, Publication };

export interface Published {
  readonly newUsers: number;
  readonly tags: { key: string; kind: TagKind; created: boolean }[];
}

/** `doubts` are the failures of quality rules that did not hold the segment, and the consents that were withdrawn. */
type Conclusion<Result> = (
  transaction: Transaction,
  published: Published,
  doubts: readonly Notice[],
) => Promise<Result>;

class PublishedMeanwhile extends Error {}

/** Thrown in place of publishing an `onlyWithdraws` segment that would change nothing. */
export class NothingWithdrawn extends Error {}

/** The versions that the outcome was worked out from. */
function stampOf(catalog: Catalog, newLayer: NewLayer): string {
  const layers = [
    ...newLayer.tags.flatMap(({ name }) => catalog.findTag(name)?.layers ?? []),
    ...catalog.identifierTypes.flatMap((type) => type.layers),
  ];
  return [catalog.workspace.everyone, ...layers].map(({ allocation }) => allocation).join();
}

export function checkDimensions(
  catalog: Catalog,
  tag: CatalogTag,
  incoming: readonly string[],
  replace: boolean,
): void {
  if (tag.dimensions.map(foldName).join() === incoming.map(foldName).join()) return;
  const dimensions = tag.dimensions.join(", ") || "none";
  if (!replace) throw new CorralError("tag.dimensionChange", { tag: tag.key, dimensions });
  refuseIfTagInRules(catalog, tag, "tag.inUse");
}

function checkCompatible(
  catalog: Catalog,
  incoming: NewLayerTag,
  { replace, source }: Publication,
): void {
  // A refresh checks for itself that its tag is still what it was.
  if (source.type === BEHAVIOUR_SOURCE) return;
  refuseReservedKey(catalog, incoming.name);
  const tag = catalog.findTag(incoming.name);
  if (!tag) return;
  if (!replace && tag.caseSensitive !== incoming.caseSensitive) {
    throw new CorralError("import.caseChange", { tag: tag.key });
  }
  checkDimensions(catalog, tag, incoming.dimensions ?? [], replace);
  if (tag.kind === incoming.kind) return;
  if (!replace)
    throw new CorralError("import.kindChange", { tag: tag.key, from: tag.kind, to: incoming.kind });
  refuseIfTagInRules(catalog, tag, "tag.inUse");
}

async function flipPointers(
  transaction: Transaction,
  { newLayer, amendment, replace, source, isContinuous, onlyWithdraws }: Publication,
  outcome: Outcome,
  catalog: Catalog,
): Promise<void> {
  const { revision, erasures } = catalog.workspace;
  const now = await databaseNow(transaction);
  const outgoing = {
    retiredAt: null,
    ...(replace ? {} : { allocationId: { in: [...outcome.covered] } }),
  };
  const allocationId = newLayer.allocation;
  // Positions are revisions, so the layer on top takes one of its own.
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
  await keepAllocation(transaction, outcome.everyone.allocation, outcome.everyone.users);
  await transaction.workspace.updateMany({
    data: {
      everyoneAllocation: outcome.everyone.allocation,
      everyoneCount: outcome.everyone.users,
      publishedAt: isTracked || isContinuous ? undefined : now,
      trackedAt: isContinuous ? now : undefined,
    },
  });
}

/** Answers come from each tag's last loader, unless a load that only withdraws has just added its own. */
async function recordHandover(
  { stores, signal }: JobContext,
  catalog: Catalog,
  publication: Publication,
  loader?: Publication["source"],
): Promise<void> {
  for (const tag of findHandedOver(catalog, publication)) {
    await recordLoadedAnswers(stores, catalog, tag, loader ?? tag.source, signal);
  }
}

/** Gives the publication with the amendment that it needs on top of that catalog. */
type Amender = (catalog: Catalog) => Promise<Publication>;

/** An amendment repeats published values, so it is written again whenever those have changed. */
function amenderOf(context: JobContext, publication: Publication, draft: Draft): Amender {
  const { stores, signal } = context;
  let last: (Pick<Publication, "amendment" | "carried"> & { stamp: string }) | undefined;
  let recordedOn: string | undefined;
  return async (catalog) => {
    const published = stampOfAmendment(catalog, publication.newLayer);
    if (recordedOn !== published) await recordHandover(context, catalog, publication);
    recordedOn = published;
    const atStake = tagsAtStake(catalog, publication).map(({ tag }) => tag.id);
    const answered = await latestAnswer(stores.warehouse, catalog, atStake);
    if (!publication.newLayer.reservations && answered === undefined) return publication;
    const stamp = `${answered} ${published}`;
    if (last?.stamp !== stamp) {
      const bench = new Workbench(stores, catalog, await draft("segment"), signal, () => {});
      last = { stamp, ...(await writeAmendment(bench, publication)) };
    }
    if (publication.onlyWithdraws && !last.amendment) throw new NothingWithdrawn();
    return { ...publication, amendment: last.amendment, carried: last.carried };
  };
}

async function publish<Result>(
  context: JobContext,
  given: Publication,
  amend: Amender,
  gate: TagGate,
  conclude: Conclusion<Result>,
): Promise<Result> {
  const { newLayer } = given;
  const catalog = await loadCatalogFor(context.actor, context.stores.db);
  const before = catalog.workspace.everyone;
  for (const tag of newLayer.tags) checkCompatible(catalog, tag, given);
  if (await eraseLatecomers(context, catalog, newLayer.readAt)) {
    return publish(context, given, amend, gate, conclude);
  }
  const publication = await amend(catalog);

  try {
    const result = await withAllocation(context.stores, "everyone", async (everyoneAllocation) => {
      const outcome = await foresee(context, catalog, publication, everyoneAllocation);
      const passage = await gate.pass(catalog, outcome);
      return finishByChangingCatalog(context, async (transaction) => {
        const current = await loadCatalogFor(context.actor, transaction);
        if (stampOf(current, newLayer) !== stampOf(catalog, newLayer))
          throw new PublishedMeanwhile();
        for (const tag of newLayer.tags) checkCompatible(current, tag, publication);
        // The outcome counted on the layers of a tag that has been deleted since.
        if (
          newLayer.tags.some(({ name }) => current.findTag(name)?.id !== catalog.findTag(name)?.id)
        )
          throw new PublishedMeanwhile();

        await flipPointers(transaction, publication, outcome, current);
        await retireAllocation(transaction, before.allocation);
        const tags = newLayer.tags.map(({ name, kind }) => {
          const existing = current.findTag(name);
          return { key: existing?.key ?? name, kind, created: existing === undefined };
        });
        await passage.commit(transaction);
        const published = { newUsers: outcome.everyone.users - before.users, tags };
        return conclude(transaction, published, [
          ...passage.warnings,
          ...describeAmendment(publication.amendment),
        ]);
      });
    });
    await recordCarried(context, publication);
    if (publication.onlyWithdraws) {
      const after = await loadCatalogFor(context.actor, context.stores.db);
      await recordHandover(context, after, publication, publication.source);
    }
    return result;
  } catch (error) {
    if (error instanceof PublishedMeanwhile) return publish(context, given, amend, gate, conclude);
    throw error;
  }
}

/**
 * Makes the segment visible and finishes the job, in one transaction that `conclude` may add to.
 * If another import or a compaction publishes first, the outcome is worked out again on top of it.
 * If a quality rule holds it, this throws `quality.blocked`.
 */
export async function publishLayer<Result>(
  context: JobContext,
  publication: Publication,
  conclude: Conclusion<Result>,
): Promise<Result> {
  return withDrafts(context.stores, async (draft) => {
    const amend = amenderOf(context, publication, draft);
    // Written ahead, since publishing makes tracking wait.
    const gate = await TagGate.open(context, await amend(await context.stores.catalog.read()));
    await gate.rehearse();
    const work = (): Promise<Result> => publish(context, publication, amend, gate, conclude);
    if (publication.source.type === TRACKING_SOURCE) return work();
    return holdingTracking(context, work, publication.isContinuous);
  });
}
