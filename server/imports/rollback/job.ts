// A rollback writes nothing to the engine. In one transaction, it points the catalog at what it pointed at before.
import { z } from "zod";
import { recordAudit } from "../../audit/record";
import type { Actor } from "../../auth/actor";
import type { Catalog, CatalogIdentifierType, CatalogTag } from "../../catalog/catalog";
import { finishByChangingCatalog } from "../../catalog/change";
import { loadCatalogFor } from "../../catalog/load";
import type { Transaction } from "../../db/types";
import { refuseIfOutputNeeds } from "../../deliveries/columns";
import { holdingTracking } from "../../events/batches";
import { defineJob, type JobContext } from "../../jobs/define";
import { startJob } from "../../jobs/enqueue";
import { CorralError } from "../../shared/errors";
import type { LastImport, RollbackResult } from "../../shared/imports";
import { notice } from "../../shared/notices";
import type { Stores } from "../../stores";
import { refuseInUse } from "../../tags/change";
import { retireVersion } from "../../versions/draft";
import { type Before, readUndo, UNDO_DAYS, type Undo } from "./undo";

interface Rollback {
  readonly undo: Undo;
  /** Without those that have been deleted since, which stay deleted. */
  readonly tags: (Before["tags"][number] & { tag: CatalogTag })[];
  readonly types: (Before["identifierTypes"][number] & { type: CatalogIdentifierType })[];
}

function isVisible({ hidden }: Catalog, { before }: Undo): boolean {
  return !before.tags.some(({ id }) => hidden?.tagIds.includes(id));
}

async function planRollback(db: Transaction, catalog: Catalog, jobId: string): Promise<Rollback> {
  const undo = await readUndo(db);
  if (undo?.jobId !== jobId || !isVisible(catalog, undo))
    throw new CorralError("rollback.notLast", { days: UNDO_DAYS });
  if (undo.isBarredByErasure) throw new CorralError("rollback.erased");
  const tags = undo.before.tags.flatMap((before) => {
    const tag = catalog.tags.find(({ id }) => id === before.id);
    return tag ? { ...before, tag } : [];
  });
  const types = undo.before.identifierTypes.flatMap((before) => {
    const type = catalog.identifierTypes.find(({ id }) => id === before.id);
    return type ? { ...before, type } : [];
  });

  // A compaction gives its layer the position of the newest one that it merged, so only a load goes higher.
  const later = { retiredAt: null, position: { gt: undo.revision } };
  const among = (owners: readonly { id: number }[]): { in: number[] } => ({
    in: owners.map(({ id }) => id),
  });
  const reloaded =
    (await db.tag.findFirst({ where: { id: among(tags), layers: { some: later } } })) ??
    (await db.identifierType.findFirst({ where: { id: among(types), layers: { some: later } } }));
  if (reloaded) throw new CorralError("rollback.changed", { name: reloaded.key });

  for (const { tag, loaded } of tags) {
    if (loaded?.kind === tag.kind && loaded.dimensions.join() === tag.dimensions.join()) continue;
    refuseInUse(catalog, tag, loaded ? "tag.inUse" : "tag.deleteInUse");
    if (!loaded) await refuseIfOutputNeeds(db, catalog, tag);
  }
  return { undo, tags, types };
}

async function restoreLayers(transaction: Transaction, { tags, types }: Rollback): Promise<void> {
  const now = new Date();
  const swap = async (
    layers: Before["tags"][number]["layers"],
    update: (change: {
      where: object;
      data: { retiredAt: Date | null };
    }) => Promise<{ count: number }>,
  ): Promise<void> => {
    await update({ where: { retiredAt: null }, data: { retiredAt: now } });
    const versionId = { in: layers.map(({ version }) => version) };
    const { count } = await update({ where: { versionId }, data: { retiredAt: null } });
    if (count !== layers.length) throw new CorralError("rollback.notLast", { days: UNDO_DAYS });
  };
  for (const { id, tag, layers, loaded } of tags) {
    await swap(layers, ({ where, data }) =>
      transaction.tagLayer.updateMany({ where: { ...where, tagId: id }, data }),
    );
    const data = loaded
      ? { ...loaded, ...(loaded.kind !== tag.kind && { merges: [], bins: [] }) }
      : { foldedKey: null, deletedAt: now, labels: [], merges: [] };
    await transaction.tag.update({ where: { id }, data });
  }
  for (const { id, layers } of types) {
    await swap(layers, ({ where, data }) =>
      transaction.identifierLayer.updateMany({ where: { ...where, typeId: id }, data }),
    );
  }
}

/** Every stored set must lie within everyone, so the new users leave only if none can hold them. */
async function mayHoldNewUsers(
  transaction: Transaction,
  { workspace }: Catalog,
  undo: Undo,
  ownJobId: string,
): Promise<boolean> {
  if (workspace.everyone.version !== undo.everyone) return true;
  const stored = await transaction.version.count({
    where: { id: { gt: undo.everyone }, purpose: { notIn: ["scratch", "segment"] } },
  });
  const loaded = { position: { gt: undo.revision } };
  const layers =
    (await transaction.tagLayer.count({ where: loaded })) +
    (await transaction.identifierLayer.count({ where: loaded }));
  const running = await transaction.job.count({
    where: { state: "running", id: { not: ownJobId } },
  });
  const since = { gte: undo.createdAt };
  const events = await transaction.workspace.count({
    where: { OR: [{ eventsAt: since }, { trackedAt: since }] },
  });
  return stored + layers + running + events > 0;
}

async function restoreEveryone(
  transaction: Transaction,
  { before, everyone }: Undo,
): Promise<void> {
  const { version, users } = before.everyone;
  await transaction.version.updateMany({ where: { id: version }, data: { keepUntil: null } });
  await retireVersion(transaction, everyone);
  await transaction.workspace.updateMany({
    data: { everyoneVersion: version || null, everyoneCount: users, rollbacks: { increment: 1 } },
  });
}

function rollBack(context: JobContext, importJobId: string): Promise<RollbackResult> {
  const { actor, jobId } = context;
  return finishByChangingCatalog(context, async (transaction) => {
    const catalog = await loadCatalogFor(actor, transaction);
    const rollback = await planRollback(transaction, catalog, importJobId);
    const { undo, tags, types } = rollback;
    const { newUsers } = undo;
    const usersStay = newUsers > 0 && (await mayHoldNewUsers(transaction, catalog, undo, jobId));

    await restoreLayers(transaction, rollback);
    if (newUsers > 0 && !usersStay) await restoreEveryone(transaction, undo);
    await transaction.workspace.updateMany({ data: { publishedAt: new Date() } });
    await transaction.importUndo.deleteMany();

    const figures = {
      restoredTags: tags.filter(({ loaded }) => loaded).map(({ tag }) => tag.key),
      removedTags: tags.filter(({ loaded }) => !loaded).map(({ tag }) => tag.key),
      restoredIdentifierTypes: types.map(({ type }) => type.key),
      removedUsers: usersStay ? 0 : newUsers,
    };
    await recordAudit(transaction, actor, {
      action: "import.rollBack",
      subjectType: "job",
      subjectId: importJobId,
      after: figures,
    });
    return {
      ...figures,
      warnings: usersStay ? [notice("rollback.usersStay", { users: newUsers })] : [],
    };
  });
}

export const rollBackImportJob = defineJob({
  kind: "roll-back-import",
  lane: "bulk",
  scope: "imports:write",
  input: z.object({ importJobId: z.string() }),
  run: (context, { importJobId }) => holdingTracking(context, () => rollBack(context, importJobId)),
});

export async function findLastImport({ db, catalog }: Stores): Promise<LastImport | null> {
  const undo = await readUndo(db);
  if (!undo || !isVisible(await catalog.read(), undo)) return null;
  const { jobId, fileName, createdAt, until } = undo;
  return { jobId, fileName, publishedAt: createdAt.toISOString(), until: until.toISOString() };
}

export async function startRollback(
  stores: Stores,
  actor: Actor,
  importJobId: string,
): Promise<{ jobId: string }> {
  const { undo } = await planRollback(stores.db, await stores.catalog.read(), importJobId);
  return startJob(stores, actor, rollBackImportJob, { importJobId }, undo.fileName);
}
