import { listConfirmations } from "#activation/syncs/erasures";
import { withRun } from "#engine/layers/run";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { findSuppressed } from "#library/suppression/users";
import type { SuppressionChange } from "#platform/db/generated/client";
import type { Paging } from "#shared/packages";
import { type ErasureList, type SuppressionList, suppressionChoicesSchema } from "#shared/privacy";

export function describeChange(row: SuppressionChange): SuppressionList["changes"][number] {
  return {
    ...row,
    action: suppressionChoicesSchema.shape.action.parse(row.action),
    entries: Number(row.entries),
    matched: row.matched === null ? null : Number(row.matched),
    createdAt: (row.committedAt ?? new Date()).toISOString(),
  };
}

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
  const [suppressed = 0] = await withRun(unattended(stores), async (run) =>
    run.count(await findSuppressed(run)),
  );
  return {
    suppressed,
    changes: rows.map(describeChange),
    total: await stores.db.suppressionChange.count({ where }),
  };
}

export async function listErasures(
  { db, catalog }: Stores,
  { limit, offset }: Paging,
): Promise<ErasureList> {
  const { erasures, purged } = await db.workspace.findFirstOrThrow();
  const rows = await db.erasure.findMany({
    orderBy: { number: "desc" },
    take: limit,
    skip: offset,
  });
  const syncs = await listConfirmations(db, await catalog.read());
  return {
    erasures: rows.map((row) => ({
      ...row,
      entries: Number(row.entries),
      erased: Number(row.erased),
      purged: row.number <= purged,
      unconfirmed: syncs.filter(({ cleanOf }) => cleanOf < row.number),
      createdAt: row.createdAt.toISOString(),
    })),
    total: erasures,
  };
}
