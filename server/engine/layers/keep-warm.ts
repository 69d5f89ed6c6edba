// Loads the published tags into memory before anyone asks for them, and frees those that are no longer published.
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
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

/** What counts read, and then what only reports do. Neither finds or tallies the values of a tag with dimensions. */
function partsOfTag({ layers, dimensions }: CatalogTag, codeEnd: number): [Part[], Part[]] {
  const plain = dimensions.length > 0 ? [] : layers;
  const members = layers.map((layer) => membersOfLayer(layer, codeEnd));
  return [[...members, ...plain.map(valuesOfLayer)], plain.map(ordinalsOfLayer)];
}

function partsOfCatalog({ tags, workspace: { everyone, codeEnd } }: Catalog): Part[] {
  const kept = tags.filter(isKept);
  const touched = new Map(
    kept.flatMap(({ layers }) => layers.map(({ allocation, touched }) => [allocation, touched])),
  );
  for (const set of [everyone, everyone.erased])
    if (set?.users) touched.set(set.allocation, set.users);
  const ofTags = kept.map((tag) => partsOfTag(tag, codeEnd));
  return [
    ...[...touched].map(([allocation, users]) =>
      membersOfField({ allocation, field: 0 }, bytesOfSet(users, codeEnd)),
    ),
    ...ofTags.flatMap(([counted]) => counted),
    ...ofTags.flatMap(([, reported]) => reported),
  ];
}

export async function warmUp({ catalog, memory, warehouse }: Stores): Promise<void> {
  const { whole } = await catalog.read();
  const parts = partsOfCatalog(whole);
  memory.residence.keepOnly(new Set(parts.map(({ key }) => key)), IDLE_MS);
  await memory.residence.preload(parts, {
    warehouse,
    everyone: whole.workspace.everyone,
    options: {},
  });
}

export function startWarming(stores: Stores): Poller {
  const poller = startPolling(LOOK_MS, "Tags were not loaded into memory", () => warmUp(stores), {
    firstPauseMs: 0,
  });
  return {
    async stop() {
      const stopped = poller.stop();
      stores.memory.residence.stopLoading();
      await stopped;
    },
  };
}

export async function describeTagMemory({ catalog, memory }: Stores): Promise<TagMemory> {
  const { tags, workspace } = await catalog.read();
  const kept = tags.filter(isKept);
  const isHeld = (tag: CatalogTag): boolean =>
    partsOfTag(tag, workspace.codeEnd)
      .flat()
      .every(({ key }) => memory.residence.has(key));
  return { ...memory.residence.usage, tags: kept.length, tagsHeld: kept.filter(isHeld).length };
}
