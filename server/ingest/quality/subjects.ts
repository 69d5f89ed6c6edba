// From the names that people give, and the IDs that rules hold, to tags and sources as they are served.
import { setTimeout as sleep } from "node:timers/promises";
import type { Actor } from "#kernel/actor/actor";
import type { CatalogTag } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { Source as SourceRow } from "#platform/db/generated/client";
import { CorralError } from "#shared/errors";
import { isStream } from "#shared/origins";
import { isDrift, OFTEN, type QualitySubject, type QualityTarget } from "#shared/quality";
import { TRACKING_SOURCE } from "#shared/tags";
import { nodeId } from "#shared/tasks";
import { findHiddenSources, refuseHiddenSource } from "../source-records/hidden";
import { definitionOf, findSource } from "../source-records/read";
import { unfit } from "./data";
import { EVERY_TABLE, EVERY_TAG, type Rule } from "./rules";

const HOURLY = "0 * * * *";
const CATCH_UP = { tries: 60, pauseMs: 500 };

/** A tag comes with the source that loads it, if one does. */
export type Target = QualitySubject &
  (
    | { readonly tag: CatalogTag; readonly source: SourceRow | undefined }
    | { readonly tag?: undefined; readonly source: SourceRow }
  );

export const BUILT_IN_SUBJECTS: readonly QualitySubject[] = [
  { id: EVERY_TAG, type: "tag", name: "*" },
  { id: EVERY_TABLE, type: "source", name: "*" },
];

/** By ID. With an actor, only what they may see. */
export async function loadTargets(stores: Stores, actor?: Actor): Promise<Map<string, Target>> {
  const catalog = await stores.catalog.read();
  const hidden = actor && (await findHiddenSources(stores, actor));
  const sources = await stores.db.source.findMany();
  const targets = [
    ...(actor ? catalog : catalog.whole).tags.map((tag): Target => {
      const source = sources.find(({ id }) => id === tag.source.id);
      return { id: nodeId("tag", tag.id), type: "tag", name: tag.key, tag, source };
    }),
    ...sources
      .filter(({ id }) => !hidden?.has(id))
      .map(
        (source): Target => ({
          id: nodeId("source", source.id),
          type: "source",
          name: source.name,
          source,
        }),
      ),
  ];
  return new Map(targets.map((target) => [target.id, target]));
}

export async function findTarget(
  stores: Stores,
  actor: Actor,
  { tag, source }: QualityTarget,
): Promise<Target> {
  let id = "";
  if (tag !== undefined && source === undefined) {
    const found = (await stores.catalog.read()).requireTag(tag);
    if (found.derived) throw unfit("derived", found.key);
    id = nodeId("tag", found.id);
  } else if (source !== undefined && tag === undefined) {
    await refuseHiddenSource(stores, actor, source);
    id = nodeId("source", (await findSource(stores.db, source)).id);
  }
  const target = (await loadTargets(stores)).get(id);
  if (!target) throw new CorralError("quality.oneTarget");
  return target;
}

export function isStreamed({ source }: Target): boolean {
  return !!source && isStream(definitionOf(source).origin);
}

/** What changes all the time is not judged in full with each change, and so is checked now and then. */
export function scheduleOf({ test, cron }: Rule, target: Target | undefined): string | null {
  if (!target || isDrift(test)) return null;
  if (cron !== null) return cron;
  if (test.type === "consistent") return HOURLY;
  const isContinuous = isStreamed(target) || target.tag?.source.type === TRACKING_SOURCE;
  return test.type === "fresh" || isContinuous ? OFTEN : null;
}

/** A stream that has had nothing to publish is still up to date. */
export function loadedAtOf({ tag, source }: Target): Date | undefined {
  if (!tag) return source.watermark ?? undefined;
  const loadedAt = new Date(tag.loadedAt);
  const isFollowed = source && isStream(definitionOf(source).origin);
  return isFollowed && source.watermark && source.watermark > loadedAt
    ? source.watermark
    : loadedAt;
}

/** Gives up after half a minute, since a stream that is so far behind is not consistent. */
export async function awaitWatermark(
  { db }: Stores,
  id: string,
  moment: Date,
  signal: AbortSignal | undefined,
): Promise<void> {
  for (let tries = 0; tries < CATCH_UP.tries; tries++) {
    const behind = { id, paused: false, follower: { not: null }, watermark: { lt: moment } };
    if ((await db.source.count({ where: behind })) === 0) return;
    await sleep(CATCH_UP.pauseMs, undefined, { signal });
  }
}
