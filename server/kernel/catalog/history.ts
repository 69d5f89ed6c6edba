// A tag's past is layers too. Laid over today's, newest day first, they undo its changes day by day.
import type { Transaction } from "#platform/db/types";
import type { CatalogTag, TagLayer } from "./catalog";
import { toLayer } from "./layers";
import { layerLayoutSchema } from "./layout";

/** What it takes to undo one day's changes. */
export interface PastDay {
  readonly id: number;
  readonly day: number;
  /** If set, the layers are all that the tag had when the day began. Otherwise they hold only the users who changed. */
  readonly isWhole: boolean;
  readonly shape: string;
  readonly layers: readonly TagLayer[];
}

export interface Past {
  readonly keptDays: number;
  readonly since: number;
  /** Oldest first. A day on which nothing changed may have none. */
  readonly days: readonly PastDay[];
  readonly stamp: string;
}

type Shaped = Pick<CatalogTag, "caseSensitive" | "dimensions" | "startsAtZero"> & { kind: string };

/** Layers can be laid over each other only if this is the same for them all. */
export function shapeOf({ kind, caseSensitive, dimensions, startsAtZero }: Shaped): string {
  const names = dimensions.map((name) => name.toLowerCase());
  return JSON.stringify([kind, caseSensitive, names, startsAtZero]);
}

/** The first day whose closing values can be told. A tag that has changed its shape begins again from there. */
export function earliestDay(tag: CatalogTag, past: Past, today: number): number {
  const shape = shapeOf(tag);
  const reshaped = past.days.findLast((own) => own.shape !== shape)?.day ?? past.since;
  // A change of the time zone can turn the day back.
  return Math.min(today, Math.max(past.since, reshaped, today - past.keptDays));
}

/** The layers that give the values at the end of the day, which must not be before `earliestDay`. */
export function layersAsOf({ layers, past }: CatalogTag, day: number): readonly TagLayer[] {
  const later = past?.days.filter((own) => own.day > day) ?? [];
  const whole = later.findIndex(({ isWhole }) => isWhole);
  const undone = (whole < 0 ? later : later.slice(0, whole + 1)).toReversed();
  return [...(whole < 0 ? layers : []), ...undone.flatMap((own) => own.layers)];
}

export function pastLayersOf({ past }: CatalogTag): TagLayer[] {
  return past?.days.flatMap(({ layers }) => layers) ?? [];
}

/** Tracking changes a tag every second and its past once a day, so an `earlier` one is used for as long as it holds. */
export async function loadPast(
  db: Transaction,
  { tagId, keptDays, since, revision }: Record<"tagId" | "keptDays" | "since" | "revision", number>,
  erasures: number,
  earlier: Past | undefined,
): Promise<Past> {
  const stamp = `${revision} ${erasures}`;
  if (earlier?.stamp === stamp) return earlier;
  const rows = await db.tagDay.findMany({
    where: { tagId },
    orderBy: { day: "asc" },
    include: { layers: { include: { layer: { include: { allocation: true } } } } },
  });
  const days = rows.map(({ id, day, isWhole, shape, layers: held }) => {
    const layers = held
      .map(({ layer }) => layer)
      .sort((left, right) => left.revision - right.revision)
      .map((layer) => ({
        ...toLayer(layer),
        holdsErased: layer.allocation.cleanOf < erasures,
        layout: layerLayoutSchema.parse(layer.layout),
      }));
    return { id, day, isWhole, shape, layers };
  });
  return { keptDays, since, days, stamp };
}
