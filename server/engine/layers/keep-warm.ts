// Loads the published tags into memory before anyone asks for them, and frees those that are no longer published.
import type { Catalog, CatalogTag, TagLayer } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { type Poller, startPolling } from "#platform/runtime/poll";
import type { TagMemory } from "#shared/counts";
import { bytesOfSet, membersOfField, membersOfLayer } from "../resident/members";
import type { Part } from "../resident/parts";
import { valuesOfLayer } from "../resident/values";
import { ordinalsOfLayer } from "./resident-ordinals";

const LOOK_MS = 1000;
/** What is no longer published stays this long after its last use, as does a leaf that was fetched for an edit. */
const IDLE_MS = 2 * 60_000;

function isKept({ state, layers }: CatalogTag): boolean {
  return state === "active" && layers.length > 0;
}

/** Memory neither finds nor tallies the values of a tag with dimensions. */
function plainLayers({ layers, dimensions }: CatalogTag): readonly TagLayer[] {
  return dimensions.length > 0 ? [] : layers;
}

export function countedParts(tag: CatalogTag, codeEnd: number): Part[] {
  const members = tag.layers.map((layer) => membersOfLayer(layer, codeEnd));
  return [...members, ...plainLayers(tag).map(valuesOfLayer)];
}

/** What counts read, and then what only reports do. */
function partsOfTag(tag: CatalogTag, codeEnd: number): [Part[], Part[]] {
  // A small layer is quickly read when a report wants it, and most are gone before any does.
  const lasting = plainLayers(tag).filter(({ small }) => !small);
  return [countedParts(tag, codeEnd), lasting.map(ordinalsOfLayer)];
}

/** Listing the parts of 1,000 tags afresh would hold up other requests each second. A changed tag is a new object. */
const knownParts = new WeakMap<CatalogTag, [Part[], Part[]]>();

function recallParts(tag: CatalogTag, codeEnd: number): [Part[], Part[]] {
  const parts = knownParts.get(tag) ?? partsOfTag(tag, codeEnd);
  knownParts.set(tag, parts);
  return parts;
}

function partsOfCatalog({ tags, workspace: { everyone, codeEnd } }: Catalog): Part[] {
  const kept = tags.filter(isKept);
  const touched = new Map(
    kept.flatMap(({ layers }) => layers.map(({ allocation, touched }) => [allocation, touched])),
  );
  for (const set of [everyone, everyone.erased, everyone.merged?.absorbed])
    if (set?.users) touched.set(set.allocation, set.users);
  const ofTags = kept.map((tag) => recallParts(tag, codeEnd));
  return [
    ...[...touched].map(([allocation, users]) =>
      membersOfField({ allocation, field: 0 }, bytesOfSet(users, codeEnd)),
    ),
    ...ofTags.flatMap(([counted]) => counted),
    ...ofTags.flatMap(([, reported]) => reported),
  ];
}

export function warmUp({ memory, warehouse }: Stores, { whole }: Catalog): Promise<void> {
  const parts = partsOfCatalog(whole);
  const { everyone } = whole.workspace;
  memory.residence.keepOnly(new Set(parts.map(({ key }) => key)), IDLE_MS);
  return memory.residence.preload(parts, { warehouse, everyone, options: {} });
}

export function startWarming(stores: Stores): Poller {
  async function look(signal: AbortSignal): Promise<void> {
    const catalog = await stores.catalog.read();
    if (!signal.aborted) await warmUp(stores, catalog);
  }
  const poller = startPolling(LOOK_MS, "Tags were not loaded into memory", look, {
    firstPauseMs: 0,
  });
  return {
    stop() {
      stores.memory.residence.stopLoading();
      return poller.stop();
    },
  };
}

export async function describeTagMemory(stores: Stores): Promise<TagMemory> {
  const { residence } = stores.memory;
  const catalog = await stores.catalog.read();
  // So that a tag which was published a moment ago counts as loading. If that fails, the next look says why.
  warmUp(stores, catalog).catch(() => undefined);
  const kept = catalog.tags.filter(isKept);
  const isHeld = (tag: CatalogTag): boolean =>
    recallParts(tag, catalog.workspace.codeEnd)
      .flat()
      .every(({ key }) => residence.has(key));
  return { ...residence.usage, tags: kept.length, tagsHeld: kept.filter(isHeld).length };
}
