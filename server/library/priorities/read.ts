import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { Prisma } from "#platform/db/generated/client";
import { toStorableText } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import type { Named } from "#shared/audiences";
import { CorralError, isRefusal } from "#shared/errors";
import type { GroupSummary, PlaceFigures, PlaceRequest, PriorityGroup } from "#shared/priorities";
import { foldName } from "#shared/text";
import { countPlaces, readClaims } from "./places";

const WITH_PLACES = { places: { orderBy: { position: "asc" } } } as const;
export type GroupRow = Prisma.PriorityGroupGetPayload<{ include: typeof WITH_PLACES }>;

/** A group is hidden along with any of its places. */
function isInView(catalog: Catalog, { places }: GroupRow): boolean {
  return places.every(({ audienceId }) => catalog.findAudience(audienceId));
}

export async function requireGroup(
  db: Transaction,
  catalog: Catalog,
  group: string,
): Promise<GroupRow> {
  const row = await db.priorityGroup.findFirst({
    where: { OR: [{ id: toStorableText(group) }, { foldedName: toStorableText(foldName(group)) }] },
    include: WITH_PLACES,
  });
  if (!row || !isInView(catalog, row)) throw new CorralError("priority.notFound", { group });
  return row;
}

function summarise(catalog: Catalog, { id, name, updatedAt, places }: GroupRow): GroupSummary {
  const named = (audience: string): Named => ({
    id: audience,
    name: catalog.requireAudience(audience).name,
  });
  return {
    id,
    name,
    updatedAt: updatedAt.toISOString(),
    places: places.map(({ sourceId, cap, audienceId }) => ({
      audience: named(sourceId),
      cap,
      place: named(audienceId),
    })),
  };
}

export async function listGroups(stores: Stores): Promise<{ groups: GroupSummary[] }> {
  const catalog = await stores.catalog.read();
  const rows = await stores.db.priorityGroup.findMany({
    include: WITH_PLACES,
    orderBy: { foldedName: "asc" },
  });
  return {
    groups: rows.filter((row) => isInView(catalog, row)).map((row) => summarise(catalog, row)),
  };
}

export async function readGroup(
  stores: Stores,
  group: string,
  signal?: AbortSignal,
): Promise<PriorityGroup> {
  const catalog = await stores.catalog.read();
  const row = await requireGroup(stores.db, catalog, group);
  const summary = summarise(catalog, row);
  const claims = row.places.map(({ sourceId, cap }) => ({
    source: catalog.requireAudience(sourceId),
    cap,
  }));
  const withFigures = (figures: PlaceFigures[]): PriorityGroup["places"] =>
    summary.places.map((place, position) => ({ ...place, figures: figures[position] ?? null }));
  try {
    const figures = await countPlaces(stores, catalog, row.id, claims, signal);
    return { ...summary, places: withFigures(figures), problem: null };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { ...summary, places: withFigures([]), problem: error.notice };
  }
}

/** For a form. `id` is the group's own, or the one that it will be created with, so that the draws are the same. */
export async function previewGroup(
  stores: Stores,
  { id, places }: { id: string; places: PlaceRequest[] },
  signal?: AbortSignal,
): Promise<PlaceFigures[]> {
  const catalog = await stores.catalog.read();
  return countPlaces(stores, catalog, id, readClaims(catalog, id, places), signal);
}
