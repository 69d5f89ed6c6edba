import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { LookalikeModel as ModelRow, Prisma } from "#platform/db/generated/client";
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import {
  type LookalikeModel,
  type ModelList,
  modelInputsSchema,
  modelReportSchema,
} from "#shared/lookalikes";
import { type Notice, notice } from "#shared/notices";
import type { Paging } from "#shared/packages";
import { foldName } from "#shared/text";
import { findCriteria, readsEvents } from "../tgi/defining";
import { findGuardedKeys, showValues } from "../tgi/personal";

function notHidden({ hidden }: Catalog): Prisma.LookalikeModelWhereInput {
  if (!hidden) return {};
  return {
    NOT: [{ audienceIds: { hasSome: hidden.audienceIds } }, { tagIds: { hasSome: hidden.tagIds } }],
  };
}

export function toModel(row: Omit<ModelRow, "weights">): LookalikeModel {
  return {
    id: row.id,
    ...modelInputsSchema.parse(row.inputs),
    ...modelReportSchema.parse(row.report),
    createdAt: row.createdAt.toISOString(),
    createdBy: row.createdBy,
  };
}

export async function requireModel({ db, catalog }: Stores, id: string): Promise<ModelRow> {
  const where = { id: toStorableText(id), ...notHidden(await catalog.read()) };
  const row = await db.lookalikeModel.findFirst({ where });
  if (!row) throw new CorralError("lookalike.notFound");
  return row;
}

/**
 * A warning if the model weighs a behaviour tag of the very event that defines its seed or negatives.
 * Models of format 1 can, and so can any whose seed has been edited since.
 */
export async function findLearnedBack(stores: Stores, model: LookalikeModel): Promise<Notice[]> {
  if (model.useDefiningTags) return [];
  const catalog = await stores.catalog.read();
  const rules = [model.seed, model.negatives].flatMap(
    (input) => (input && catalog.findAudience(input.id)?.rule) ?? [],
  );
  const criteria = await findCriteria(stores.db, catalog, rules);
  const tag = model.tags
    .flatMap((key) => catalog.findTag(key) ?? [])
    .find((each) => readsEvents(catalog, each, criteria));
  return tag ? [notice("lookalike.learnedBack", { tag: tag.key })] : [];
}

export async function readModel(stores: Stores, id: string): Promise<LookalikeModel> {
  const model = toModel(await requireModel(stores, id));
  const catalog = await stores.catalog.read();
  // It may have weighed a tag before that was personal.
  const guarded = await findGuardedKeys(stores, catalog);
  const factors = model.factors.filter(({ tag }) => !guarded.has(foldName(tag)));
  return {
    ...model,
    factors: showValues(stores, catalog, factors),
    warnings: [...model.warnings, ...(await findLearnedBack(stores, model))],
  };
}

export async function listModels(
  { db, catalog }: Stores,
  { limit, offset }: Paging,
): Promise<ModelList> {
  const where = notHidden(await catalog.read());
  const rows = await db.lookalikeModel.findMany({
    where,
    omit: { weights: true },
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take: limit,
    skip: offset,
  });
  return { models: rows.map(toModel), total: await db.lookalikeModel.count({ where }) };
}

/** The audiences that were made with it stay. */
export async function deleteModel(
  stores: Stores,
  actor: Actor,
  modelId: string,
): Promise<{ id: string }> {
  const { id, seed } = toModel(await requireModel(stores, modelId));
  await stores.db.$transaction(async (transaction) => {
    await transaction.lookalikeModel.deleteMany({ where: { id } });
    await recordAudit(transaction, actor, {
      action: "lookalike.delete",
      subjectId: id,
      before: { audienceId: seed.id, audienceName: seed.name },
    });
  });
  return { id };
}
