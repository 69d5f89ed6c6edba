import { isDeepStrictEqual } from "node:util";
import { queryReader } from "#engine/event-store/query-reader";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { commitJobs } from "#kernel/jobs/enqueue";
import { readJob } from "#kernel/jobs/read";
import type { Stores } from "#kernel/stores";
import { checkCron, nextMoment } from "#kernel/tasks/cron";
import { graphOfCatalog } from "#library/lineage/load";
import { refuseIfTagInUse } from "#library/lineage/refusals";
import { changeTags, requireConfirmation } from "#library/tags/change";
import { insertDefinedTag } from "#library/tags/derived";
import type { Prisma } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import { databaseNow } from "#platform/db/lease";
import type { Transaction } from "#platform/db/types";
import {
  type Behaviour,
  type BehaviourDefinition,
  type BehaviourEdit,
  behaviourDefinitionSchema,
  dimensionsOf,
  type NewBehaviour,
  needsProperty,
  yieldsChoice,
} from "#shared/behaviours";
import { CorralError } from "#shared/errors";
import { BEHAVIOUR_SOURCE, type TagKind } from "#shared/tags";
import { foldName } from "#shared/text";
import { enqueueRefresh } from "./schedule";

function checkDefinition(catalog: Catalog, definition: BehaviourDefinition): void {
  const { aggregate, property, score, windows } = definition;
  if (needsProperty(aggregate) !== (property !== undefined)) {
    throw new CorralError("behaviour.property", { aggregate, isNeeded: Number(!property) });
  }
  if (score && yieldsChoice(aggregate)) throw new CorralError("behaviour.noScore", { aggregate });
  const names = [...dimensionsOf(definition).map(foldName), ...windows];
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated) throw new CorralError("behaviour.repeated", { name: repeated });
  queryReader(catalog).filter(definition);
}

function shapeOf(definition: BehaviourDefinition): { kind: TagKind; dimensions: string[] } {
  const kind = yieldsChoice(definition.aggregate) ? "choice" : "number";
  return { kind, dimensions: dimensionsOf(definition) };
}

async function requireBehaviour(db: Transaction, tag: CatalogTag): Promise<Prisma.BehaviourModel> {
  const row = await db.behaviour.findUnique({ where: { tagId: tag.id } });
  if (!row) throw new CorralError("behaviour.notFound", { tag: tag.key });
  return row;
}

export async function createBehaviour(
  stores: Stores,
  actor: Actor,
  { definition, cron, ...draft }: NewBehaviour,
): Promise<{ jobId: string }> {
  if (draft.restricted) requireScope(actor, "tags:restricted");
  return changeTags(stores, actor, async (transaction, catalog) => {
    if (catalog.whole.findTag(draft.key)) throw new CorralError("tag.keyTaken", { tag: draft.key });
    checkDefinition(catalog, definition);
    if (cron !== null) checkCron(cron, catalog.workspace.timeZone);
    const source = { type: BEHAVIOUR_SOURCE, name: definition.event };
    const columns = { ...shapeOf(definition), source, loadedAt: new Date() };
    const tag = await insertDefinedTag(transaction, actor, draft, columns, { definition, cron });
    await transaction.behaviour.create({
      data: { tagId: tag.id, cron, definition: toJson(definition) },
    });
    return enqueueRefresh(transaction, actor, tag);
  }).finally(() => stores.jobs.wake());
}

/** The old values serve until the new ones are ready, unless they are of another shape. */
export function editBehaviour(stores: Stores, actor: Actor, edit: BehaviourEdit): Promise<void> {
  return changeTags(stores, actor, async (transaction, catalog) => {
    const tag = catalog.requireTag(edit.key);
    const row = await requireBehaviour(transaction, tag);
    const before = { definition: behaviourDefinitionSchema.parse(row.definition), cron: row.cron };
    if (edit.expected && !isDeepStrictEqual(edit.expected, before))
      throw new CorralError("edit.outdated");
    const { definition = before.definition, cron = before.cron } = edit;
    if (cron !== null) checkCron(cron, catalog.workspace.timeZone);

    if (!isDeepStrictEqual(definition, before.definition)) {
      checkDefinition(catalog, definition);
      if (!isDeepStrictEqual(shapeOf(definition), shapeOf(before.definition))) {
        await refuseIfTagInUse(transaction, catalog, tag, "tag.inUse");
        const emptied = { users: 0, valueCount: 0, labels: [], merges: [], bins: [] };
        await transaction.tag.update({
          where: { id: tag.id },
          data: { ...shapeOf(definition), ...emptied },
        });
        await transaction.tagLayer.updateMany({
          where: { tagId: tag.id, retiredAt: null },
          data: { retiredAt: await databaseNow(transaction) },
        });
      }
      requireConfirmation(catalog, graphOfCatalog(catalog.whole).dependantsOf(tag), edit.confirm);
      await enqueueRefresh(transaction, actor, tag);
    }
    await transaction.behaviour.update({
      where: { tagId: tag.id },
      data: {
        cron,
        scheduledAt: cron === row.cron ? undefined : new Date(),
        definition: toJson(definition),
      },
    });
    await recordAudit(transaction, actor, {
      action: "tag.redefine",
      subjectId: tag.key,
      before: { name: tag.name, ...before },
      after: { name: tag.name, definition, cron },
    });
  }).finally(() => stores.jobs.wake());
}

export async function startRefresh(
  stores: Stores,
  actor: Actor,
  key: string,
): Promise<{ jobId: string }> {
  const tag = (await stores.catalog.read()).requireTag(key);
  return commitJobs(stores, async (transaction) => {
    await requireBehaviour(transaction, tag);
    return enqueueRefresh(transaction, actor, tag);
  });
}

async function describe(db: Transaction, catalog: Catalog, tag: CatalogTag): Promise<Behaviour> {
  const { definition, cron, refreshedAt, jobId } = await requireBehaviour(db, tag);
  const next = cron === null ? null : nextMoment(cron, catalog.workspace.timeZone, new Date());
  const hasJob = jobId !== null && (await db.job.count({ where: { id: jobId } })) > 0;
  return {
    key: tag.key,
    name: tag.name,
    definition: behaviourDefinitionSchema.parse(definition),
    cron,
    refreshedAt: refreshedAt?.toISOString() ?? null,
    nextAt: next?.toISOString() ?? null,
    job: hasJob ? await readJob(db, jobId) : null,
  };
}

export async function readBehaviour(stores: Stores, key: string): Promise<Behaviour> {
  const catalog = await stores.catalog.read();
  return describe(stores.db, catalog, catalog.requireTag(key));
}

export async function listBehaviours(stores: Stores): Promise<{ behaviours: Behaviour[] }> {
  const catalog = await stores.catalog.read();
  const tags = catalog.tags.filter(({ source }) => source.type === BEHAVIOUR_SOURCE);
  return { behaviours: await Promise.all(tags.map((tag) => describe(stores.db, catalog, tag))) };
}
