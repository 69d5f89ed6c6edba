import { countInEngine } from "#engine/counts/evaluate";
import { SetBuilder } from "#engine/rules/sets";
import { readKept } from "#engine/searches/kept";
import { type Catalog, storedSetOf } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { Prisma } from "#platform/db/generated/client";
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import {
  causeSchema,
  type Snapshot,
  type SnapshotList,
  type SnapshotQuery,
} from "#shared/snapshots";
import { notHidden } from "./access";

export type SnapshotRow = Prisma.SnapshotGetPayload<{ include: { allocation: true } }>;

export function deliveryIdOf({ series, audienceId }: SnapshotRow): string | null {
  return series === audienceId ? null : series;
}

async function countMembers(
  stores: Stores,
  catalog: Catalog,
  rows: readonly SnapshotRow[],
): Promise<number[]> {
  const { workspace } = catalog;
  const stored = rows.map(({ allocation }) => storedSetOf(allocation));
  const { erased, hasShrunk } = workspace.everyone;
  if (!erased && !hasShrunk) return stored.map(({ users }) => users);
  const sets = new SetBuilder(workspace.everyone);
  const members = [];
  for (const set of stored)
    members.push(await readKept({ stores, catalog, sets, options: {} }, set));
  return countInEngine(stores.warehouse, members, workspace.codeEnd, {});
}

export async function toSnapshots(
  stores: Stores,
  rows: readonly SnapshotRow[],
): Promise<Snapshot[]> {
  const members = await countMembers(stores, await stores.catalog.read(), rows);
  const earlier = await stores.db.snapshot.findMany({
    where: { allocationId: { in: rows.flatMap(({ previousId }) => previousId ?? []) } },
    select: { allocationId: true },
  });
  return rows.map((row, index) => ({
    id: row.allocationId,
    name: row.name,
    audienceId: row.audienceId,
    audienceName: row.audienceName,
    audienceVersion: row.audienceVersion,
    deliveryId: deliveryIdOf(row),
    cause: causeSchema.parse(row.cause),
    audienceSize: Number(row.audienceSize),
    excluded: Number(row.excluded),
    members: members[index] ?? 0,
    entered: row.entered === null ? null : Number(row.entered),
    exited: row.exited === null ? null : Number(row.exited),
    hasMovement:
      row.series !== null &&
      (row.previousId === null ||
        earlier.some(({ allocationId }) => allocationId === row.previousId)),
    createdAt: row.createdAt.toISOString(),
  }));
}

export async function requireSnapshot(stores: Stores, id: number): Promise<SnapshotRow> {
  const row = await stores.db.snapshot.findFirst({
    where: { allocationId: id, ...notHidden(await stores.catalog.read()) },
    include: { allocation: true },
  });
  if (!row) throw new CorralError("snapshot.notFound");
  return row;
}

export async function readSnapshot(stores: Stores, id: number): Promise<Snapshot> {
  const [snapshot] = await toSnapshots(stores, [await requireSnapshot(stores, id)]);
  return snapshot as Snapshot;
}

export async function listSnapshots(stores: Stores, query: SnapshotQuery): Promise<SnapshotList> {
  const catalog = await stores.catalog.read();
  const audienceId = query.audience && catalog.requireAudience(query.audience).id;
  const where = {
    ...(audienceId && { audienceId, OR: [{ series: null }, { series: audienceId }] }),
    series: query.delivery && toStorableText(query.delivery),
    ...notHidden(catalog),
  };
  const rows = await stores.db.snapshot.findMany({
    where,
    include: { allocation: true },
    orderBy: { allocationId: "desc" },
    take: query.limit,
    skip: query.offset,
  });
  return {
    snapshots: await toSnapshots(stores, rows),
    total: await stores.db.snapshot.count({ where }),
  };
}
