// Makes a written layer visible. Imports, sources, behaviour tags and tracking all end in its `commit`.

import { holdingTracking } from "#engine/event-store/batches";
import { eraseLatecomers } from "#engine/layers/erased";
import { foresee, type NewLayer, type Outcome, type Publication } from "#engine/layers/outcome";
import { type Run, withRunOn } from "#engine/layers/run";
import type { Catalog } from "#kernel/catalog/catalog";
import { finishByChangingCatalog } from "#kernel/catalog/change";
import { loadCatalogFor, readRevision } from "#kernel/catalog/load";
import type { WriteContext } from "#kernel/jobs/context";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import type { Transaction } from "#platform/db/types";
import type { Notice } from "#shared/notices";
import { type TagKind, TRACKING_SOURCE } from "#shared/tags";
import type { Passage } from "../quality/gate";
import { recordCarried } from "../withdrawals/standing";
import { Amender, recordHandover } from "./amender";
import { describeAmendment, stampOfAmendment } from "./amendment";
import { isBare, storeNamed } from "./bare-ids";
import { checkCompatible } from "./compatible";
import { withParts } from "./parts/large-load";
import { stampPolicies } from "./parts/policies";
import { pointToEveryone, pointToLayers } from "./pointers";
import { TagGate } from "./tag-gate";
import { recordUndo } from "./undo";

interface Published {
  readonly newUsers: number;
  readonly tags: { key: string; kind: TagKind; created: boolean }[];
  /** The failures of quality rules that did not hold the layer, and the consents that were withdrawn. */
  readonly warnings: Notice[];
  /** What was published just before. */
  readonly before: Catalog;
}

/** The caller's own part of the transaction, such as an audit entry. A job's result is what it returns. */
export type Conclusion<Result> = (
  transaction: Transaction,
  published: Published,
) => Promise<Result>;

/** All that was worked out ahead of the transaction, from one catalog. */
interface Prepared {
  readonly catalog: Catalog;
  readonly publication: Publication;
  readonly outcome: Outcome;
  readonly passage: Passage;
}

/** When another load publishes first, the layer stays as it is and only this step is done again. */
export const STEP = "publishing";

/** What the outcome depends on: everyone, the layer's tags, and the layers of those and of the identifiers. */
function stampOf({ whole: catalog }: Catalog, { tags }: NewLayer): string {
  const owners = [...tags.map(({ name }) => catalog.findTag(name)), ...catalog.identifierTypes];
  const layers = owners.map((owner) => [
    owner?.id,
    owner?.layers.map(({ allocation }) => allocation),
  ]);
  return JSON.stringify([catalog.workspace.everyone, catalog.workspace.grouping?.revision, layers]);
}

/** The transaction. The catalog's revision has been raised, so no other change is under way. */
export async function commit<Result>(
  transaction: Transaction,
  context: WriteContext,
  prepared: Prepared,
  conclude: Conclusion<Result>,
): Promise<Result> {
  const { catalog, publication, outcome, passage } = prepared;
  const { newLayer, amendment, parts, isUndoable } = publication;

  const revision = await readRevision(transaction);
  const isUnchanged = revision === catalog.workspace.revision + 1;
  const before = isUnchanged ? catalog : await loadCatalogFor(context.actor, transaction, catalog);
  if (stampOf(before, newLayer) !== stampOf(catalog, newLayer)) throw new Overtaken(STEP);
  checkCompatible(before, newLayer.tags, publication);

  const tagIds = await pointToLayers(transaction, before, revision, publication, outcome);
  await pointToEveryone(transaction, before, publication, outcome);
  await passage.commit(transaction);
  await parts?.batch.commit(transaction);
  if (isUndoable && context.jobId)
    await recordUndo(transaction, context.jobId, before, {
      tagIds,
      newLayer,
      everyone: outcome.everyone,
      ownBatch: parts?.batch.number,
    });

  return conclude(transaction, {
    newUsers: outcome.everyone.users - before.workspace.everyone.users,
    tags: newLayer.tags.map(({ name, kind }) => {
      const existing = before.findTag(name);
      return { key: existing?.key ?? name, kind, created: existing === undefined };
    }),
    warnings: [...passage.warnings, ...describeAmendment(amendment)],
    before,
  });
}

/** What was done before tracking had to wait. */
interface Rehearsal {
  readonly given: Publication;
  readonly amender: Amender;
  readonly gate: TagGate;
  /** The publication as merged users need it, and a stamp of all that it was made from. */
  readonly combined: Publication;
  readonly stamp: string;
}

function stampOfCombining(catalog: Catalog, { newLayer, amendment }: Publication): string {
  return JSON.stringify([
    stampOfAmendment(catalog, newLayer),
    stampPolicies(catalog),
    amendment?.allocation,
  ]);
}

async function tryToPublish<Result>(
  run: Run,
  { given, amender, gate, combined, stamp }: Rehearsal,
  conclude: Conclusion<Result>,
): Promise<Result> {
  const { stores, actor } = run;
  const catalog = await loadCatalogFor(actor, stores.db, run.catalog);
  checkCompatible(catalog, given.newLayer.tags, given);
  if (await eraseLatecomers(run, catalog, given.newLayer.readAt)) throw new Overtaken(STEP);
  const publication = await amender.amend(catalog);

  async function finish(attempt: Run, publication: Publication): Promise<Result> {
    const outcome = await foresee(attempt, catalog, publication);
    const passage = await gate.pass(catalog, outcome);
    const { newLayer } = publication;
    const keepNamed = isBare(newLayer, publication) && (await storeNamed(attempt, newLayer));
    return finishByChangingCatalog(run, async (transaction) => {
      if (keepNamed && !(await keepNamed(transaction))) throw new Overtaken(STEP);
      return commit(transaction, run, { catalog, publication, outcome, passage }, conclude);
    });
  }
  const result = await withRunOn(run, catalog, (attempt) =>
    stampOfCombining(catalog, publication) === stamp
      ? finish(attempt, combined)
      : withParts(attempt, publication, (again) => finish(attempt, again)),
  );

  await recordCarried(run, publication);
  if (publication.onlyWithdraws)
    await recordHandover(run, await stores.catalog.read(), publication, publication.source);
  return result;
}

/**
 * Makes the layer visible and finishes the job, in one transaction that `conclude` may add to.
 * If a quality rule holds it, this throws `quality.blocked`.
 */
export async function publishLayer<Result>(
  context: WriteContext,
  publication: Publication,
  conclude: Conclusion<Result>,
): Promise<Result> {
  const { stores } = context;
  // The cached catalog does not know of the codes that this load has given out.
  const catalog = await loadCatalogFor(context.actor, stores.db, await stores.catalog.read());
  return withRunOn(context, catalog, async (run) => {
    // Tracking waits while this publishes, so the slow parts are done once beforehand.
    const amender = new Amender(run, publication);
    const amended = await amender.amend(run.catalog);
    const gate = await TagGate.open(run, amended, publication.newLayer.tags);
    const stamp = stampOfCombining(catalog, amended);
    return withParts(run, amended, async (combined) => {
      await gate.rehearse((attempt) => foresee(attempt, attempt.catalog, combined));
      const rehearsal = { given: publication, amender, gate, combined, stamp };
      const publish = (): Promise<Result> =>
        retryIfOvertaken(stores, () => tryToPublish(run, rehearsal, conclude), STEP);
      if (publication.source.type === TRACKING_SOURCE) return publish();
      return holdingTracking(run, publish, publication.isContinuous);
    });
  });
}
