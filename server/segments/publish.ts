import type {
  Catalog,
  CatalogIdentifierType,
  CatalogTag,
  CatalogWorkspace,
  Layer,
  StoredSet,
  TagLayer,
} from "../catalog/catalog";
import { finishByChangingCatalog } from "../catalog/change";
import type { LayerLayout } from "../catalog/layout";
import { loadCatalogFor } from "../catalog/load";
import type { Transaction } from "../db/types";
import { countInEngine, storeSet } from "../estimates/evaluate";
import { holdingTracking } from "../events/batches";
import type { JobContext } from "../jobs/define";
import { eraseLatecomers } from "../privacy/erasure/commit";
import { throughLayers, touchedBy, withAnyValue } from "../rules/layers";
import { SetBuilder } from "../rules/sets";
import { CorralError } from "../shared/errors";
import { BEHAVIOUR_SOURCE, type Tag, type TagKind, TRACKING_SOURCE } from "../shared/tags";
import { foldName } from "../shared/text";
import { refuseInUse } from "../tags/change";
import { refuseReservedKey } from "../tags/importable";
import { writeTotals } from "../tags/totals";
import { keepVersion, retireVersion, withDraftVersion } from "../versions/draft";

export interface SegmentTag {
  readonly name: string;
  readonly field: number;
  readonly kind: TagKind;
  readonly multiple: boolean;
  readonly caseSensitive: boolean;
  readonly dimensions?: readonly string[];
  readonly layout: LayerLayout;
}

/** A version that is completely written, and that no reader knows of yet. */
export interface Segment extends StoredSet {
  /** The workspace as it was when the rows were read. */
  readonly readAt: CatalogWorkspace;
  readonly tags: readonly SegmentTag[];
  readonly identifiers: readonly { readonly field: number; readonly type: CatalogIdentifierType }[];
}

export interface Publication {
  readonly segment: Segment;
  /** Whether users outside the segment lose its tags and identifiers. */
  readonly replace: boolean;
  readonly source: Tag["source"];
  /** One of a stream's many small updates. What follows the data follows those as it does tracking. */
  readonly isContinuous?: boolean;
}

export interface Published {
  readonly newUsers: number;
  readonly tags: { key: string; kind: TagKind; created: boolean }[];
}

/** What publishing will make true, worked out against one state of the catalog. */
interface Outcome {
  readonly everyone: StoredSet;
  /** Whether some of the segment's users were erased while it was written. */
  readonly holdsErased: boolean;
  /** Earlier versions whose every user is in the segment, so that their layers no longer show. */
  readonly covered: readonly number[];
  readonly tags: readonly { incoming: SegmentTag; users: number; valueCount: number }[];
}

class PublishedMeanwhile extends Error {}

/** The versions that the outcome was worked out from. */
function basisOf(catalog: Catalog, segment: Segment): string {
  const layers = [
    ...segment.tags.flatMap(({ name }) => catalog.findTag(name)?.layers ?? []),
    ...catalog.identifierTypes.flatMap((type) => type.layers),
  ];
  return [catalog.workspace.everyone, ...layers].map(({ version }) => version).join();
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
  refuseInUse(catalog, tag, "tag.inUse");
}

function checkCompatible(
  catalog: Catalog,
  incoming: SegmentTag,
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
  refuseInUse(catalog, tag, "tag.inUse");
}

async function foresee(
  { stores, signal }: JobContext,
  catalog: Catalog,
  { segment, replace }: Publication,
  everyoneVersion: number,
): Promise<Outcome> {
  const { warehouse } = stores;
  const { codeEnd, everyone: before } = catalog.workspace;
  const { erased } = before;
  const sets = new SetBuilder({
    version: everyoneVersion,
    users: before.users + segment.users,
    erased,
  });
  const union = sets.merge([sets.stored(before), sets.kept(segment)]);
  const everyone = await storeSet(warehouse, union, everyoneVersion, codeEnd, { signal });
  const [kept] = erased
    ? await countInEngine(warehouse, [sets.kept(segment)], codeEnd, { signal })
    : [segment.users];
  const holdsErased = kept !== segment.users;

  const earlierLayers = (tag: SegmentTag): readonly TagLayer[] =>
    replace ? [] : (catalog.findTag(tag.name)?.layers ?? []);
  const earlier: Layer[] = [
    ...segment.tags.flatMap(earlierLayers),
    ...catalog.identifierTypes.flatMap(({ layers }) => layers),
  ];
  const leftOver = earlier.map((layer) =>
    sets.except(touchedBy(sets, layer), sets.stored(segment)),
  );
  const remaining = await countInEngine(warehouse, leftOver, codeEnd, { signal });
  const covered = earlier
    .filter((_, index) => remaining[index] === 0)
    .map(({ version }) => version);

  const stacks = segment.tags.map((tag) => [
    ...earlierLayers(tag).filter(({ version }) => !covered.includes(version)),
    {
      version: segment.version,
      field: tag.field,
      touched: segment.users,
      holdsErased,
      layout: tag.layout,
    },
  ]);
  const holders = stacks.map((layers) =>
    throughLayers(sets, layers, (layer) => withAnyValue(sets, layer)),
  );
  const users = await countInEngine(warehouse, holders, codeEnd, { signal });
  const valueCounts = await writeTotals(
    warehouse,
    { ...everyone, erased },
    segment.version,
    stacks,
    { signal },
  );
  return {
    everyone,
    holdsErased,
    covered,
    tags: segment.tags.map((incoming, id) => ({
      incoming,
      users: users[id] ?? 0,
      valueCount: valueCounts[id] ?? 0,
    })),
  };
}

async function flipPointers(
  transaction: Transaction,
  { segment, replace, source, isContinuous }: Publication,
  outcome: Outcome,
  { revision: position, erasures }: CatalogWorkspace,
): Promise<void> {
  const now = new Date();
  const outgoing = {
    retiredAt: null,
    ...(replace ? {} : { versionId: { in: [...outcome.covered] } }),
  };
  const versionId = segment.version;
  const isTracked = source.type === TRACKING_SOURCE;

  for (const { incoming, users, valueCount } of outcome.tags) {
    const { name, kind, multiple, caseSensitive, field, layout } = incoming;
    const dimensions = [...(incoming.dimensions ?? [])];
    const loaded = { kind, caseSensitive, dimensions, users, valueCount, source, loadedAt: now };
    const { id: tagId } = await transaction.tag.upsert({
      where: { foldedKey: foldName(name) },
      create: { ...loaded, multiple, key: name, foldedKey: foldName(name), name },
      update: {
        ...loaded,
        multiple: replace ? multiple : multiple || undefined,
        source: isTracked ? undefined : source,
      },
    });
    await transaction.tagLayer.updateMany({
      where: { tagId, ...outgoing },
      data: { retiredAt: now },
    });
    await transaction.tagLayer.create({ data: { tagId, versionId, field, position, layout } });
  }
  for (const { field, type } of segment.identifiers) {
    await transaction.identifierLayer.updateMany({
      where: { typeId: type.id, ...outgoing },
      data: { retiredAt: now },
    });
    await transaction.identifierLayer.create({
      data: { typeId: type.id, versionId, field, position },
    });
  }

  await keepVersion(transaction, versionId, segment.users, outcome.holdsErased ? 0 : erasures);
  await keepVersion(transaction, outcome.everyone.version, outcome.everyone.users);
  await transaction.workspace.updateMany({
    data: {
      everyoneVersion: outcome.everyone.version,
      everyoneCount: outcome.everyone.users,
      publishedAt: isTracked || isContinuous ? undefined : now,
      trackedAt: isContinuous ? now : undefined,
    },
  });
}

async function publish<Result>(
  context: JobContext,
  publication: Publication,
  conclude: (transaction: Transaction, published: Published) => Promise<Result>,
): Promise<Result> {
  const { segment } = publication;
  const catalog = await loadCatalogFor(context.actor, context.stores.db);
  const before = catalog.workspace.everyone;
  for (const tag of segment.tags) checkCompatible(catalog, tag, publication);
  if (await eraseLatecomers(context, catalog, segment.readAt)) {
    return publish(context, publication, conclude);
  }

  try {
    return await withDraftVersion(context.stores, "everyone", async (everyoneVersion) => {
      const outcome = await foresee(context, catalog, publication, everyoneVersion);
      return finishByChangingCatalog(context, async (transaction) => {
        const current = await loadCatalogFor(context.actor, transaction);
        if (basisOf(current, segment) !== basisOf(catalog, segment)) throw new PublishedMeanwhile();
        for (const tag of segment.tags) checkCompatible(current, tag, publication);
        // The outcome counted on the layers of a tag that has been deleted since.
        if (
          segment.tags.some(({ name }) => current.findTag(name)?.id !== catalog.findTag(name)?.id)
        )
          throw new PublishedMeanwhile();

        await flipPointers(transaction, publication, outcome, current.workspace);
        await retireVersion(transaction, before.version);
        const tags = segment.tags.map(({ name, kind }) => {
          const existing = current.findTag(name);
          return { key: existing?.key ?? name, kind, created: existing === undefined };
        });
        return conclude(transaction, { newUsers: outcome.everyone.users - before.users, tags });
      });
    });
  } catch (error) {
    if (error instanceof PublishedMeanwhile) return publish(context, publication, conclude);
    throw error;
  }
}

/**
 * Makes the segment visible and finishes the job, in one transaction that `conclude` may add to.
 * If another import or a compaction publishes first, the outcome is worked out again on top of it.
 */
export function publishSegment<Result>(
  context: JobContext,
  publication: Publication,
  conclude: (transaction: Transaction, published: Published) => Promise<Result>,
): Promise<Result> {
  const work = (): Promise<Result> => publish(context, publication, conclude);
  if (publication.source.type === TRACKING_SOURCE) return work();
  return holdingTracking(context, work, publication.isContinuous);
}
