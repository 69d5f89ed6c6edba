import type { Paging } from "../shared/packages";
import {
  type ErasureList,
  type SuppressionList,
  suppressionChoicesSchema,
} from "../shared/privacy";
import { withRun } from "../snapshots/run";
import type { Stores } from "../stores";
import { findSuppressed } from "./suppression/users";

export async function readSuppressionList(
  stores: Stores,
  { limit, offset }: Paging,
): Promise<SuppressionList> {
  const where = { committedAt: { not: null } };
  const rows = await stores.db.suppressionChange.findMany({
    where,
    orderBy: { id: "desc" },
    take: limit,
    skip: offset,
  });
  const context = { stores, signal: new AbortController().signal, progress(): void {} };
  const [suppressed = 0] = await withRun(context, async (run) =>
    run.count(await findSuppressed(run)),
  );
  return {
    suppressed,
    changes: rows.map((row) => ({
      ...row,
      action: suppressionChoicesSchema.shape.action.parse(row.action),
      entries: Number(row.entries),
      createdAt: (row.committedAt ?? new Date()).toISOString(),
    })),
    total: await stores.db.suppressionChange.count({ where }),
  };
}

export async function listErasures(
  { db }: Stores,
  { limit, offset }: Paging,
): Promise<ErasureList> {
  const { erasures, purged } = await db.workspace.findFirstOrThrow();
  const rows = await db.erasure.findMany({
    orderBy: { number: "desc" },
    take: limit,
    skip: offset,
  });
  return {
    erasures: rows.map((row) => ({
      ...row,
      entries: Number(row.entries),
      erased: Number(row.erased),
      purged: row.number <= purged,
      createdAt: row.createdAt.toISOString(),
    })),
    total: erasures,
  };
}
