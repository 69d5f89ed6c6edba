// What it takes to roll back the last import: pointers to the layers and to everyone as they were before it.
import { z } from "zod";
import { holdErased } from "../../engine/rules/layers";
import type { Catalog, CatalogTag, Layer } from "../../kernel/catalog/catalog";
import { layerJson, storedSetJson } from "../../kernel/catalog/json";
import { loadCatalog } from "../../kernel/catalog/load";
import type { JobContext } from "../../kernel/jobs/define";
import type { Transaction } from "../../platform/db/types";
import { tagSchema } from "../../shared/tags";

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

export interface Undo {
  readonly jobId: string;
  readonly fileName: string;
  readonly newUsers: number;
  readonly revision: number;
  readonly before: Before;
  readonly everyone: number;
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

export interface Held {
  readonly allocations: number[];
  hasLayer(allocation: number, field: number): boolean;
}

/** What the collector must spare. */
export async function findHeld(db: Transaction, now: Date): Promise<Held> {
  const undo = await readUndo(db, now);
  const before = undo?.isBarredByErasure ? undefined : undo?.before;
  const layers = before
    ? [...before.tags, ...before.identifierTypes].flatMap((owner) => owner.layers)
    : [];
  const keys = new Set(layers.map(({ allocation, field }) => `${allocation} ${field}`));
  return {
    allocations: before
      ? [before.everyone.allocation, ...new Set(layers.map(({ allocation }) => allocation))]
      : [],
    hasLayer: (allocation, field) => keys.has(`${allocation} ${field}`),
  };
}

function describeBefore(earlier: Catalog, later: Catalog): z.input<typeof beforeSchema> {
  const newest = (owner: { layers: readonly Layer[] } | undefined): number | undefined =>
    owner?.layers.at(-1)?.allocation;
  const changed = <Owner extends { id: number; layers: readonly Layer[] }>(
    was: readonly Owner[],
    is: readonly Owner[],
  ): { id: number; layers: readonly Layer[]; was: Owner | undefined }[] => {
    const byId = new Map(was.map((owner) => [owner.id, owner]));
    return is
      .filter((owner) => newest(owner) !== newest(byId.get(owner.id)))
      .map(({ id }) => ({ id, layers: byId.get(id)?.layers ?? [], was: byId.get(id) }));
  };
  const tags = changed<CatalogTag>(earlier.tags, later.tags);
  const identifierTypes = changed(earlier.identifierTypes, later.identifierTypes);
  return beforeSchema.encode({
    everyone: earlier.workspace.everyone,
    tags: tags.map(({ id, layers, was }) => ({ id, layers: [...layers], loaded: was ?? null })),
    identifierTypes: identifierTypes.map(({ id, layers }) => ({ id, layers: [...layers] })),
    holdsErased: [...tags, ...identifierTypes].some(({ layers }) => holdErased(layers)),
  });
}

/** A context whose last transaction also records what it changes, in place of the earlier record. */
export function remembering(context: JobContext): JobContext {
  const finish: JobContext["finish"] = async (work) => {
    const known = (await context.stores.catalog.read()).whole;
    return context.finish(async (transaction) => {
      // Takes the catalog's lock before reading it.
      await transaction.workspace.updateMany({ data: { revision: { increment: 0 } } });
      const earlier = await loadCatalog(transaction, known);
      const result = await work(transaction);
      const later = await loadCatalog(transaction, known);
      const { revision, erasures, everyone } = later.workspace;
      const before = describeBefore(earlier, later);
      const { jobId } = context;
      const { title: fileName } = await transaction.job.findUniqueOrThrow({ where: { id: jobId } });
      const newUsers = everyone.users - earlier.workspace.everyone.users;
      await transaction.importUndo.deleteMany();
      await transaction.importUndo.create({
        data: {
          jobId,
          fileName,
          newUsers,
          revision,
          erasures,
          everyone: everyone.allocation,
          before,
        },
      });
      return result;
    });
  };
  return { ...context, finish };
}
