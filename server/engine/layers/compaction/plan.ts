// Decides which layers are merged. Pure.
import type { Catalog, CatalogIdentifierType, CatalogTag, Layer } from "#kernel/catalog/catalog";
import { isWorkedOut } from "#shared/tags";
import { openLayers } from "../small/folding";

/** Adjacent layers of some tags and identifier types. They come from the same allocations, and become one. */
export interface Merge {
  /** Oldest first. */
  readonly allocations: readonly number[];
  readonly tags: CatalogTag[];
  readonly identifierTypes: CatalogIdentifierType[];
  /** Whether the keys of its one tag are folded again, which may make one value of several. */
  readonly refolds?: boolean;
}

/** A layer is left alone while it is this many times larger than all the later ones together. */
const SIZE_RATIO = 4;
const MOST_LAYERS_LEFT = 4;
/** A write may fold the newest small layers at any moment, so no merge takes them. Any more have been left behind. */
const MOST_OPEN_LAYERS = 6;
/** Small layers are quickly merged, so this many closed ones do not wait for others. */
const SMALL_LAYERS_DUE = 3;

function closedLayers(layers: readonly Layer[]): readonly Layer[] {
  return layers.slice(0, layers.length - Math.min(MOST_OPEN_LAYERS, openLayers(layers).length));
}

/** Merging by size rewrites a user only a few times, however many small updates follow a large load. */
function layersToMerge(layers: readonly Layer[]): readonly Layer[] {
  let first = layers.length;
  let touched = 0;
  for (const layer of layers.toReversed()) {
    const isFarLarger = touched > 0 && layer.touched > touched * SIZE_RATIO;
    if (isFarLarger && first < MOST_LAYERS_LEFT) break;
    touched += layer.touched;
    first--;
  }
  return layers.slice(first);
}

function groupMerges(
  catalog: Pick<Catalog, "tags" | "identifierTypes">,
  choose: (layers: readonly Layer[]) => readonly Layer[],
): Merge[] {
  const merges = new Map<string, Merge>();
  const mergeOf = (layers: readonly Layer[]): Merge | undefined => {
    const allocations = choose(layers).map(({ allocation }) => allocation);
    if (allocations.length === 0) return undefined;
    const merge = merges.get(allocations.join()) ?? { allocations, tags: [], identifierTypes: [] };
    merges.set(allocations.join(), merge);
    return merge;
  };
  for (const tag of catalog.tags) mergeOf(tag.layers)?.tags.push(tag);
  for (const type of catalog.identifierTypes) mergeOf(type.layers)?.identifierTypes.push(type);
  return [...merges.values()];
}

/** For the tags and identifier types that have at least `fewestLayers`, besides those that a write may fold. */
export function planMerges(catalog: Catalog, fewestLayers: number): Merge[] {
  return groupMerges(catalog, (layers) => {
    const closed = closedLayers(layers);
    const chosen = layersToMerge(closed);
    const isDue =
      closed.length >= fewestLayers ||
      chosen.filter(({ small }) => small).length >= SMALL_LAYERS_DUE;
    return isDue && chosen.length > 1 ? chosen : [];
  });
}

/** Makes one of the closed layers of each loaded tag, however unequal they are. */
export function planFlattening({ tags }: Catalog): Merge[] {
  const loaded = tags.filter(({ source }) => !isWorkedOut(source));
  return groupMerges({ tags: loaded, identifierTypes: [] }, (layers) => {
    const closed = closedLayers(layers);
    return closed.length > 1 ? closed : [];
  });
}

/** Rewrites every layer that holds erased users, along with the closed ones on top of it. */
export function planPurge(catalog: Catalog): Merge[] {
  return groupMerges(catalog, (layers) => {
    const first = layers.findIndex(({ holdsErased }) => holdsErased);
    return first < 0 ? [] : closedLayers(layers).slice(first);
  });
}

export function mergedLayers<Kind extends Layer>(merge: Merge, layers: readonly Kind[]): Kind[] {
  return layers.filter(({ allocation }) => merge.allocations.includes(allocation));
}
