// What it takes to roll back the last import: pointers to the layers and to everyone as they were before it.
import { z } from "zod";
import type { NewLayer } from "#engine/layers/outcome";
import { holdErased } from "#engine/rules/layers";
import type { Catalog, CatalogTag, StoredSet, TagLayer } from "#kernel/catalog/catalog";
import { layerJson, storedSetJson } from "#kernel/catalog/json";
import { toLayer } from "#kernel/catalog/layers";
import { layerLayoutSchema } from "#kernel/catalog/layout";
import { readRevision } from "#kernel/catalog/load";
import type { Transaction } from "#platform/db/types";
import { tagSchema } from "#shared/tags";

export const UNDO_DAYS = 7;

const ownerSchema = z.object({
  id: z.int(),
  layers: z.array(layerJson),
});

/** What publishing changes in a tag's row. */
const loadedSchema = tagSchema.pick({
  kind: true,
  multiple: true,
  caseSensitive: true,
  dimensions: true,
  users: true,
  valueCount: true,
  source: true,
  loadedAt: true,
});

const beforeSchema = z.object({
  everyone: storedSetJson,
  /** `loaded` is null for a tag that the import created. */
  tags: z.array(ownerSchema.extend({ loaded: loadedSchema.nullable() })),
  identifierTypes: z.array(ownerSchema),
  /** Whether any of those layers still had rows of erased users. */
  holdsErased: z.boolean(),
});
export type Before = z.infer<typeof beforeSchema>;

/** A tag as it was before the import, and as it is. */
export type Restored = Before["tags"][number] & { tag: CatalogTag };

export interface Undo {
  readonly jobId: string;
  readonly fileName: string;
  readonly newUsers: number;
  readonly revision: number;
  readonly before: Before;
  readonly everyone: number;
  readonly named: number | null;
  readonly ownBatch: number | null;
  readonly createdAt: Date;
  readonly until: Date;
  /** A purge does not reach layers that are out of use, so those from before an erasure are let go. */
  readonly isBarredByErasure: boolean;
}

export async function readUndo(db: Transaction, now = new Date()): Promise<Undo | undefined> {
  const row = await db.importUndo.findFirst();
  if (!row) return undefined;
  const until = new Date(row.createdAt.getTime() + UNDO_DAYS * 86_400_000);
  if (until < now) return undefined;
  const { erasures } = await db.workspace.findFirstOrThrow({ select: { erasures: true } });
  const before = beforeSchema.parse(row.before);
  return {
    ...row,
    newUsers: Number(row.newUsers),
    before,
    until,
    isBarredByErasure: erasures !== row.erasures || before.holdsErased,
  };
}

/**
 * The key of one of the import's tags or identifier types that has been written since, before the revision `until`.
 * A compaction gives its layer the revision of the newest one that it merged, so only a load has a higher one.
 */
export async function findReloaded(
  db: Transaction,
  { before, revision }: Undo,
  until?: number,
): Promise<string | undefined> {
  const layers = { some: { retiredAt: null, revision: { gt: revision, lt: until } } };
  const among = (owners: readonly { id: number }[]): { in: number[] } => ({
    in: owners.map(({ id }) => id),
  });
  const reloaded =
    (await db.tag.findFirst({ where: { id: among(before.tags), deletedAt: null, layers } })) ??
    (await db.identifierType.findFirst({ where: { id: among(before.identifierTypes), layers } }));
  return reloaded?.key;
}

export interface Held {
  readonly allocations: number[];
  hasLayer(allocation: number, field: number): boolean;
}

/** The allocations and layers that the collector must spare, because a rollback would need them. */
export async function findHeld(db: Transaction, now: Date): Promise<Held> {
  const undo = await readUndo(db, now);
  const before = undo?.isBarredByErasure ? undefined : undo?.before;
  const layers = before
    ? [...before.tags, ...before.identifierTypes].flatMap((owner) => owner.layers)
    : [];
  const keys = new Set(layers.map(({ allocation, field }) => `${allocation} ${field}`));
  return {
    allocations:
      undo && before
        ? [
            before.everyone.allocation,
            undo.everyone,
            ...(undo.named === null ? [] : [undo.named]),
            ...new Set(layers.map(({ allocation }) => allocation)),
          ]
        : [],
    hasLayer: (allocation, field) => keys.has(`${allocation} ${field}`),
  };
}

interface Change {
  readonly tagIds: readonly number[];
  readonly newLayer: NewLayer;
  readonly everyone: StoredSet;
  readonly ownBatch: number | undefined;
}

function describeBefore({ whole }: Catalog, { tagIds, newLayer }: Change): Before {
  const tags = tagIds.map((id) => {
    const tag = whole.tags.find((each) => each.id === id);
    return { id, layers: [...(tag?.layers ?? [])], loaded: tag ?? null };
  });
  const identifierTypes = newLayer.identifiers.map(({ type: { id } }) => ({
    id,
    layers: [...(whole.identifierTypes.find((each) => each.id === id)?.layers ?? [])],
  }));
  return {
    everyone: whole.workspace.everyone,
    tags,
    identifierTypes,
    holdsErased: [...tags, ...identifierTypes].some(({ layers }) => holdErased(layers)),
  };
}

/** Part of the transaction that publishes an import. It takes the place of the earlier record. */
export async function recordUndo(
  transaction: Transaction,
  jobId: string,
  before: Catalog,
  change: Change,
): Promise<void> {
  const { title: fileName } = await transaction.job.findUniqueOrThrow({ where: { id: jobId } });
  await transaction.importUndo.deleteMany();
  await transaction.importUndo.create({
    data: {
      jobId,
      fileName,
      newUsers: change.everyone.users - before.workspace.everyone.users,
      revision: await readRevision(transaction),
      erasures: before.workspace.erasures,
      everyone: change.everyone.allocation,
      ownBatch: change.ownBatch,
      before: beforeSchema.encode(describeBefore(before, change)),
    },
  });
}

/** The layers that a tag had before the import, oldest first. */
export async function readEarlierLayers(
  db: Transaction,
  { id, layers }: Before["tags"][number],
): Promise<TagLayer[]> {
  const rows = await db.tagLayer.findMany({
    where: { tagId: id, allocationId: { in: layers.map(({ allocation }) => allocation) } },
    include: { allocation: true },
    orderBy: { revision: "asc" },
  });
  return rows.map((row) => ({ ...toLayer(row), layout: layerLayoutSchema.parse(row.layout) }));
}

export async function replaceEarlierTag(
  transaction: Transaction,
  jobId: string,
  tag: Before["tags"][number],
): Promise<void> {
  const undo = await readUndo(transaction);
  if (undo?.jobId !== jobId) return;
  const tags = undo.before.tags.map((own) => (own.id === tag.id ? tag : own));
  const before = beforeSchema.encode({ ...undo.before, tags });
  await transaction.importUndo.updateMany({ data: { before } });
}
