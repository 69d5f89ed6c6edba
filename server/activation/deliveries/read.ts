import { countSets } from "#engine/counts/count";
import { SetBuilder } from "#engine/rules/sets";
import { readKept } from "#engine/searches/kept";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { type Catalog, storedSetOf } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { Output as OutputRow, Prisma } from "#platform/db/generated/client";
import { toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import type { Delivery, DeliveryList } from "#shared/deliveries";
import { boundsOf } from "#shared/delivery-bounds";
import { CorralError } from "#shared/errors";
import { formatSchema, type Paging } from "#shared/packages";
import { foldName } from "#shared/text";
import { findLatestPackage } from "../packages/latest";
import { findPackages } from "../packages/read";
import { toLink, WITH_LINKS } from "../packages/read-links";
import { findWithheldColumns, requireExport } from "../snapshots/access";
import { WITH_ARMS } from "../snapshots/arms";
import { toSnapshots } from "../snapshots/read";
import { describeSchedule } from "../snapshots/schedule-record";
import { holdOf } from "./hold";

const WITH_PARTS = {
  ...WITH_ARMS,
  audience: { select: { name: true } },
  schedule: true,
  snapshot: { include: { allocation: true } },
  outputs: { orderBy: [{ createdAt: "asc" }, { id: "asc" }], include: WITH_LINKS },
} satisfies Prisma.DeliveryInclude;

export type DeliveryRow = Prisma.DeliveryGetPayload<{ include: typeof WITH_PARTS }>;
type Summary = DeliveryList["deliveries"][number];
type Output = Delivery["outputs"][number];

export function visibleDeliveries({ hidden }: Catalog): Prisma.DeliveryWhereInput {
  return hidden ? { audienceId: { notIn: hidden.audienceIds } } : {};
}

export function isVisible({ hidden }: Catalog, { format }: OutputRow): boolean {
  return !formatSchema.parse(format).columns.some((key) => hidden?.tagKeys.includes(key));
}

export async function requireDelivery(
  db: Transaction,
  catalog: Catalog,
  nameOrId: string,
): Promise<DeliveryRow> {
  const text = toStorableText(nameOrId);
  const row = await db.delivery.findFirst({
    where: { OR: [{ id: text }, { foldedName: foldName(text) }], ...visibleDeliveries(catalog) },
    include: WITH_PARTS,
  });
  if (!row) throw new CorralError("delivery.notFound");
  return row;
}

/** Changing, running or deleting a delivery takes every scope that making its outputs would. */
export async function requireOwnDelivery(
  db: Transaction,
  actor: Actor,
  catalog: Catalog,
  nameOrId: string,
): Promise<DeliveryRow> {
  const delivery = await requireDelivery(db, catalog, nameOrId);
  for (const output of delivery.outputs) {
    if (!isVisible(catalog, output)) requireScope(actor, "tags:restricted");
    requireExport(actor, formatSchema.parse(output.format));
  }
  return delivery;
}

export async function requireOutput(
  db: Transaction,
  catalog: Catalog,
  id: string,
): Promise<{ delivery: DeliveryRow; output: DeliveryRow["outputs"][number] }> {
  const row = await db.output.findUnique({ where: { id: toStorableText(id) } });
  if (!row || !isVisible(catalog, row)) throw new CorralError("delivery.noSuchOutput");
  const delivery = await requireDelivery(db, catalog, row.deliveryId);
  const output = delivery.outputs.find((candidate) => candidate.id === id);
  if (!output) throw new CorralError("delivery.noSuchOutput");
  return { delivery, output };
}

function describeOutput({ arms }: DeliveryRow, output: OutputRow): Summary["outputs"][number] {
  const names = arms.flatMap(({ name, position }) => (output.arms.includes(position) ? name : []));
  return { id: output.id, ...formatSchema.parse(output.format), arms: names };
}

async function toOutput(
  stores: Stores,
  actor: Actor,
  row: DeliveryRow,
  output: DeliveryRow["outputs"][number],
): Promise<Output> {
  const built = await findLatestPackage(stores.db, output.id);
  const [latest = null] = await findPackages(
    stores,
    actor,
    { id: built?.id, outputId: output.id },
    { take: 1 },
  );
  const contents = {
    format: formatSchema.parse(output.format),
    files: latest?.files ?? [],
    ownerId: output.id,
    withheld: await findWithheldColumns(stores, actor),
  };
  return {
    ...describeOutput(row, output),
    latest,
    links: output.links.map((link) => toLink(stores, actor, link, contents)),
  };
}

async function toSummaries(
  stores: Stores,
  catalog: Catalog,
  rows: readonly DeliveryRow[],
): Promise<Summary[]> {
  const snapshots = await toSnapshots(
    stores,
    rows.flatMap(({ snapshot }) => snapshot ?? []),
  );
  return Promise.all(
    rows.map(async (row) => ({
      ...row,
      audienceName: row.audience.name,
      schedule: await describeSchedule(stores.db, row.schedule, catalog.workspace.timeZone),
      snapshot: snapshots.find(({ id }) => id === row.snapshotId) ?? null,
      bounds: boundsOf(row),
      hold: holdOf(row),
      createdAt: row.createdAt.toISOString(),
      updatedAt: row.updatedAt.toISOString(),
      arms: row.arms.map(({ name, share, holdout, audienceId }) => ({
        name,
        percent: share / 100,
        holdout,
        audienceId,
      })),
      outputs: row.outputs
        .filter((output) => isVisible(catalog, output))
        .map((output) => describeOutput(row, output)),
    })),
  );
}

export async function readDelivery(
  stores: Stores,
  actor: Actor,
  nameOrId: string,
): Promise<Delivery> {
  const catalog = await stores.catalog.read();
  const row = await requireDelivery(stores.db, catalog, nameOrId);
  const [summary] = (await toSummaries(stores, catalog, [row])) as [Summary];

  const sets = new SetBuilder(catalog.workspace.everyone);
  const reader = { stores, catalog, sets, options: {} };
  const latest = await readKept(reader, row.snapshot && storedSetOf(row.snapshot.allocation));
  const assigned = await Promise.all(
    row.arms.map(({ audience: { members } }) => readKept(reader, members && storedSetOf(members))),
  );
  const counts = await countSets(
    stores,
    catalog,
    sets.everyone,
    assigned.flatMap((set) => [set, sets.and([set, latest])]),
  );
  const outputs = row.outputs.filter((output) => isVisible(catalog, output));
  return {
    ...summary,
    arms: summary.arms.map((arm, index) => ({
      ...arm,
      assigned: counts[2 * index] ?? 0,
      members: counts[2 * index + 1] ?? 0,
    })),
    outputs: await Promise.all(outputs.map((output) => toOutput(stores, actor, row, output))),
  };
}

export async function readOutput(
  stores: Stores,
  actor: Actor,
  id: string,
): Promise<Output & { audienceId: string; audienceName: string }> {
  const { delivery, output } = await requireOutput(stores.db, await stores.catalog.read(), id);
  return {
    ...(await toOutput(stores, actor, delivery, output)),
    audienceId: delivery.audienceId,
    audienceName: delivery.audience.name,
  };
}

export async function listDeliveries(
  stores: Stores,
  query: Paging & { audience?: string },
): Promise<DeliveryList> {
  const catalog = await stores.catalog.read();
  const where = query.audience
    ? { audienceId: catalog.requireAudience(query.audience).id }
    : visibleDeliveries(catalog);
  const rows = await stores.db.delivery.findMany({
    where,
    include: WITH_PARTS,
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take: query.limit,
    skip: query.offset,
  });
  return {
    deliveries: await toSummaries(stores, catalog, rows),
    total: await stores.db.delivery.count({ where }),
  };
}
