import { recordAudit } from "../audit/record";
import type { Actor } from "../auth/actor";
import type { Catalog } from "../catalog/catalog";
import type { LookalikeModel as ModelRow, Prisma } from "../db/generated/client";
import { toStorableText } from "../db/json";
import { CorralError } from "../shared/errors";
import {
  type LookalikeModel,
  type ModelList,
  modelInputsSchema,
  modelReportSchema,
} from "../shared/lookalikes";
import type { Paging } from "../shared/packages";
import type { Stores } from "../stores";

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
      subjectType: "lookalike",
      subjectId: id,
      before: { audienceId: seed.id, audienceName: seed.name },
    });
  });
  return { id };
}
