// In one transaction, a rollback points the catalog at what it pointed at before.

import { z } from "zod";
import { holdingTracking } from "#engine/event-store/batches";
import { type Run, withRunOn } from "#engine/layers/run";
import { openWorkbench } from "#engine/layers/workbench";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogIdentifierType, Layer, StoredSet } from "#kernel/catalog/catalog";
import { changeCatalog, finishByChangingCatalog } from "#kernel/catalog/change";
import { dropHistory } from "#kernel/catalog/days";
import { loadCatalogFor } from "#kernel/catalog/load";
import { defineJob } from "#kernel/jobs/define";
import { startJob } from "#kernel/jobs/enqueue";
import { Overtaken, retryIfOvertaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import { refuseIfTagInRules, refuseIfTagInUse } from "#library/lineage/refusals";
import { findPersonalTags, markRepeatersPersonal } from "#library/personal/tags";
import { requireScreening } from "#library/suppression/screen";
import { databaseNow } from "#platform/db/lease";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import type { LastImport, RollbackResult } from "#shared/imports";
import { notice } from "#shared/notices";
import {
  type Before,
  findReloaded,
  type Restored,
  readUndo,
  UNDO_DAYS,
  type Undo,
} from "../../publishing/undo";
import { findStakes, stakesOn } from "../../withdrawals/stakes";
import { forgetCarried } from "../../withdrawals/standing";
import { LayersWithout } from "./layers";
import { findLeaving, shrinkEveryone } from "./new-users";
import { withPartsRestored } from "./parts";
import { refoldEarlier } from "./refold";
import { lockingJobs, restartJobs } from "./running-jobs";
import { type KeptWithdrawals, keepWithdrawals } from "./withdrawals";

const requestSchema = z.object({ importJobId: z.string(), restoreConsent: z.boolean().optional() });
type Request = z.infer<typeof requestSchema>;

interface Rollback {
  readonly undo: Undo;
  /** Without those that have been deleted since, which stay deleted. */
  readonly tags: Restored[];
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
  const since = { createdAt: { gte: undo.createdAt }, undoneAt: null, kind: { not: "split" } };
  const merges = await db.merge.count({ where: since });
  if (merges > 0) throw new CorralError("rollback.merged", { merges });
  const tags = undo.before.tags.flatMap((before) => {
    const tag = catalog.tags.find(({ id }) => id === before.id);
    return tag ? { ...before, tag } : [];
  });
  const types = undo.before.identifierTypes.flatMap((before) => {
    const type = catalog.identifierTypes.find(({ id }) => id === before.id);
    return type ? { ...before, type } : [];
  });

  if ((catalog.workspace.grouping?.revision ?? 0) > undo.revision)
    throw new CorralError("rollback.regrouped");
  const reloaded = await findReloaded(db, undo);
  if (reloaded) throw new CorralError("rollback.changed", { name: reloaded });

  for (const { tag, loaded } of tags) {
    if (loaded?.kind === tag.kind && loaded.dimensions.join() === tag.dimensions.join()) continue;
    if (loaded) refuseIfTagInRules(catalog, tag, "tag.inUse");
    else await refuseIfTagInUse(db, catalog, tag, "tag.deleteInUse");
  }
  return { undo, tags, types };
}

async function restoreLayers(transaction: Transaction, { tags, types }: Rollback): Promise<void> {
  const now = await databaseNow(transaction);
  const swap = async (
    layers: Before["tags"][number]["layers"],
    update: (change: {
      where: object;
      data: { retiredAt: Date | null };
    }) => Promise<{ count: number }>,
  ): Promise<void> => {
    await update({ where: { retiredAt: null }, data: { retiredAt: now } });
    const allocationId = { in: layers.map(({ allocation }) => allocation) };
    const { count } = await update({ where: { allocationId }, data: { retiredAt: null } });
    if (count !== layers.length) throw new CorralError("rollback.notLast", { days: UNDO_DAYS });
  };
  for (const { id, tag, layers, loaded } of tags) {
    await swap(layers, ({ where, data }) =>
      transaction.tagLayer.updateMany({ where: { ...where, tagId: id }, data }),
    );
    const data = loaded
      ? { ...loaded, ...(loaded.kind !== tag.kind && { merges: [], bins: [] }) }
      : { foldedKey: null, deletedAt: now, labels: [], merges: [], order: [] };
    await transaction.tag.update({ where: { id }, data });
    if (!loaded) await dropHistory(transaction, id);
  }
  for (const { id, layers } of types) {
    await swap(layers, ({ where, data }) =>
      transaction.identifierLayer.updateMany({ where: { ...where, typeId: id }, data }),
    );
  }
  if (types.length > 0) await requireScreening(transaction);
}

/** All that is settled ahead of the transaction. An equal stamp means that it still holds. */
function stampOf({ whole: { workspace, tags, identifierTypes } }: Catalog): string {
  const allocationsOf = (owner: { layers: readonly Layer[] }): number[] =>
    owner.layers.map(({ allocation }) => allocation);
  return JSON.stringify([
    workspace.everyone,
    [...workspace.consent],
    [...tags, ...identifierTypes].map(allocationsOf),
    tags.map(({ past }) => past?.stamp),
  ]);
}

/** The users who were found to leave before tracking was held, and what takes them out of the layers. */
interface Departure {
  readonly users: StoredSet;
  readonly layers: LayersWithout;
}

/** Rewriting layers takes long, so it is done once before tracking has to wait. */
async function rehearse(run: Run, importJobId: string): Promise<Departure | undefined> {
  const { undo, tags } = await planRollback(run.stores.db, run.catalog, importJobId);
  await refoldEarlier(run, undo, tags);
  const users = await findLeaving(run, undo);
  if (!users) return undefined;
  const layers = new LayersWithout(run, users);
  await layers.write(run.catalog);
  return { users, layers };
}

async function rollBack(
  run: Run,
  { importJobId, restoreConsent }: Request,
  departure: Departure | undefined,
): Promise<RollbackResult> {
  const { actor, stores, sets, catalog: earlier } = run;
  const planned = await planRollback(stores.db, earlier, importJobId);
  const leaving = departure && (await findLeaving(run, planned.undo, departure.users));
  const swaps = leaving ? await departure.layers.write(earlier) : [];
  const everyone = leaving
    ? await run.store("everyone", sets.except(sets.everyone, sets.stored(leaving)))
    : earlier.workspace.everyone;

  const created = planned.tags.flatMap(({ tag, loaded }) => (loaded ? [] : tag));
  const personal = await findPersonalTags(stores, earlier, created);

  const consentTags = planned.tags.filter(({ tag }) => stakesOn(earlier, tag.key).length > 0);
  if (consentTags.length > 0) await forgetCarried(stores.warehouse, importJobId);
  let withdrawals: KeptWithdrawals | undefined;
  if (consentTags.length > 0 && !restoreConsent) {
    const bench = await openWorkbench(run, "segment");
    withdrawals = await keepWithdrawals(bench, consentTags, everyone);
  }

  const keptTags = restoreConsent ? [] : consentTags;
  return withPartsRestored(run, planned.undo, keptTags, (restoreParts) =>
    finishByChangingCatalog(lockingJobs(run), (transaction) => commit(transaction, restoreParts)),
  );

  async function commit(
    transaction: Transaction,
    restoreParts: (transaction: Transaction) => Promise<void>,
  ): Promise<RollbackResult> {
    const catalog = await loadCatalogFor(actor, transaction);
    const rollback = await planRollback(transaction, catalog, importJobId);
    if (stampOf(catalog) !== stampOf(earlier)) throw new Overtaken();
    const { undo, tags, types } = rollback;
    const removedUsers = leaving?.users ?? 0;
    const staying = undo.newUsers - removedUsers;

    for (const swap of swaps) await swap(transaction);
    await restoreLayers(transaction, rollback);
    await restoreParts(transaction);
    await markRepeatersPersonal(transaction, personal);
    await withdrawals?.commit(transaction, catalog);
    // The withdrawals that stay are the file's, so it remains the last loader of their tags.
    for (const { id, tag } of withdrawals ? consentTags : []) {
      await transaction.tag.update({ where: { id }, data: { source: tag.source } });
    }
    if (leaving) {
      await shrinkEveryone(transaction, catalog, everyone);
      await restartJobs(transaction);
    }
    await transaction.workspace.updateMany({ data: { publishedAt: new Date() } });
    await transaction.importUndo.deleteMany();

    const figures = {
      restoredTags: tags.filter(({ loaded }) => loaded).map(({ tag }) => tag.key),
      removedTags: tags.filter(({ loaded }) => !loaded).map(({ tag }) => tag.key),
      restoredIdentifierTypes: types.map(({ type }) => type.key),
      removedUsers,
    };
    await recordAudit(transaction, actor, {
      action: "import.rollBack",
      subjectType: "job",
      subjectId: importJobId,
      after: { ...figures, restoreConsent },
    });
    return {
      ...figures,
      warnings: [
        ...(staying > 0 ? [notice("rollback.usersStay", { users: staying })] : []),
        ...(withdrawals ? [notice("rollback.withdrawalsStay", { users: withdrawals.users })] : []),
      ],
    };
  }
}

export const rollBackImportJob = defineJob({
  kind: "roll-back-import",
  lane: "bulk",
  scope: "imports:write",
  input: requestSchema,
  async run(context, request): Promise<RollbackResult> {
    const { actor, stores } = context;
    if (request.restoreConsent) requireScope(actor, "privacy:write");
    async function onCurrent<Result>(work: (run: Run) => Promise<Result>): Promise<Result> {
      // An empty change opens the day, which gives each history the layers that it is to keep.
      await changeCatalog(stores, async () => {});
      return withRunOn(context, await loadCatalogFor(actor, stores.db), work);
    }
    return onCurrent(async (first) => {
      const departure = await rehearse(first, request.importJobId);
      const attempt = (): Promise<RollbackResult> =>
        onCurrent((run) => rollBack(run, request, departure));
      return holdingTracking(context, () => retryIfOvertaken(stores, attempt));
    });
  },
});

export async function findLastImport({ db, catalog }: Stores): Promise<LastImport | null> {
  const undo = await readUndo(db);
  const current = await catalog.read();
  if (!undo || !isVisible(current, undo)) return null;
  const hasConsent = undo.before.tags.some(({ id }) => findStakes(current).tags.has(id));
  const { jobId, fileName, createdAt, until } = undo;
  return {
    jobId,
    fileName,
    publishedAt: createdAt.toISOString(),
    until: until.toISOString(),
    hasConsent,
  };
}

export async function startRollback(
  stores: Stores,
  actor: Actor,
  importJobId: string,
  restoreConsent?: boolean,
): Promise<{ jobId: string }> {
  if (restoreConsent) requireScope(actor, "privacy:write");
  const { undo } = await planRollback(stores.db, await stores.catalog.read(), importJobId);
  return startJob(stores, actor, rollBackImportJob, { importJobId, restoreConsent }, undo.fileName);
}
