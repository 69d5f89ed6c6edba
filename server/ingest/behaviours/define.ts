import { isDeepStrictEqual } from "node:util";
import { queryReader } from "#engine/event-store/query-reader";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { nameDependants } from "#kernel/catalog/dependants";
import { commitJobs } from "#kernel/jobs/enqueue";
import { withLastJob } from "#kernel/jobs/read";
import type { Stores } from "#kernel/stores";
import { checkCron, nextMoment } from "#kernel/tasks/cron";
import { graphOfCatalog } from "#library/lineage/load";
import { changeTags, requireConfirmation } from "#library/tags/change";
import { insertDefinedTag } from "#library/tags/derived";
import { readFormulasOn } from "#library/tags/formulas-on";
import { reshapeTag } from "#library/tags/reshape";
import type { Prisma } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Database, Transaction } from "#platform/db/types";
import {
  type Behaviour,
  type BehaviourDefinition,
  type BehaviourEdit,
  behaviourDefinitionSchema,
  dimensionsOf,
  kindOfAggregate,
  type NewBehaviour,
  needsProperty,
} from "#shared/behaviours";
import { CorralError } from "#shared/errors";
import { foldValue } from "#shared/spelling";
import { BEHAVIOUR_SOURCE, type TagKind } from "#shared/tags";
import { foldName } from "#shared/text";
import { readRows } from "./rows";
import { enqueueRefresh } from "./schedule";

function checkDefinition(catalog: Catalog, definition: BehaviourDefinition): void {
  const { aggregate, property, lookup, percentile, score, windows } = definition;
  const isNeeded = needsProperty(aggregate);
  if (isNeeded ? property === undefined : (property ?? lookup) !== undefined) {
    throw new CorralError("behaviour.property", { aggregate, isNeeded: Number(isNeeded) });
  }
  if ((aggregate === "percentile") !== (percentile !== undefined)) {
    throw new CorralError("behaviour.percentile");
  }
  const kind = kindOfAggregate(aggregate);
  if (score && kind !== "number") throw new CorralError("behaviour.noScore", { aggregate, kind });
  const names = [...dimensionsOf(definition).map(foldName), ...windows];
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated) throw new CorralError("behaviour.repeated", { name: repeated });
  const reader = queryReader(catalog);
  reader.filter(definition);
  readRows(reader, definition);
}

function shapeOf(definition: BehaviourDefinition): { kind: TagKind; dimensions: string[] } {
  return { kind: kindOfAggregate(definition.aggregate), dimensions: dimensionsOf(definition) };
}

async function requireBehaviour(db: Transaction, tag: CatalogTag): Promise<Prisma.BehaviourModel> {
  const row = await db.behaviour.findUnique({ where: { tagId: tag.id } });
  if (!row) throw new CorralError("behaviour.notFound", { tag: tag.key });
  return row;
}

/** Part of a transaction of `changeTags`. It adds the tag, and queues its first refresh. */
export async function insertBehaviour(
  transaction: Transaction,
  actor: Actor,
  catalog: Catalog,
  { definition, cron, ...naming }: NewBehaviour,
): Promise<{ jobId: string }> {
  checkDefinition(catalog, definition);
  if (cron !== null) checkCron(cron, catalog.workspace.timeZone);
  const source = { type: BEHAVIOUR_SOURCE, name: definition.event };
  const columns = { ...shapeOf(definition), source, loadedAt: new Date() };
  const tag = await insertDefinedTag(transaction, actor, catalog, naming, columns, {
    definition,
    cron,
  });
  await transaction.behaviour.create({
    data: { tagId: tag.id, cron, definition: toJson(definition) },
  });
  return enqueueRefresh(transaction, actor, tag);
}

export function createBehaviour(
  stores: Stores,
  actor: Actor,
  behaviour: NewBehaviour,
): Promise<{ jobId: string }> {
  return changeTags(stores, actor, (transaction, catalog) =>
    insertBehaviour(transaction, actor, catalog, behaviour),
  ).finally(() => stores.jobs.wake());
}

/** A formula that went on reading a window that is gone would take everyone's count in it for 0. */
async function refuseLostWindows(
  transaction: Transaction,
  catalog: Catalog,
  tag: CatalogTag,
  { windows }: BehaviourDefinition,
): Promise<void> {
  if (windows.length < 2) return;
  for (const { reader, formula } of await readFormulasOn(transaction, catalog, tag)) {
    const window = formula.inputs
      .flatMap((input) => (input.tag === tag.key ? input.dimensions.slice(-1) : []))
      .find((own) => !windows.includes(foldValue(own)));
    if (window !== undefined) {
      throw new CorralError("behaviour.windowInUse", {
        window,
        ...nameDependants(catalog, [reader]),
      });
    }
  }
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
        await reshapeTag(transaction, catalog, tag, shapeOf(definition));
      }
      await refuseLostWindows(transaction, catalog, tag, definition);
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

async function describe(db: Database, catalog: Catalog, tag: CatalogTag): Promise<Behaviour> {
  const { definition, cron, refreshedAt, job } = await withLastJob(db, (transaction) =>
    requireBehaviour(transaction, tag),
  );
  const next = cron === null ? null : nextMoment(cron, catalog.workspace.timeZone, new Date());
  return {
    key: tag.key,
    name: tag.name,
    definition: behaviourDefinitionSchema.parse(definition),
    cron,
    refreshedAt: refreshedAt?.toISOString() ?? null,
    nextAt: next?.toISOString() ?? null,
    job,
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
