// Decides which layers are merged. Pure.
import type { Catalog, CatalogIdentifierType, CatalogTag, Layer } from "#kernel/catalog/catalog";

/** The newest layers of some tags and identifier types. They come from the same allocations, and become one. */
export interface Merge {
  /** Oldest first. */
  readonly allocations: readonly number[];
  readonly tags: CatalogTag[];
  readonly identifierTypes: CatalogIdentifierType[];
}

/** A layer is left alone while it is this many times larger than all the later ones together. */
const SIZE_RATIO = 4;
const MOST_LAYERS_LEFT = 4;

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
  catalog: Catalog,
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

/** For the tags and identifier types that have at least `fewestLayers`. */
export function planMerges(catalog: Catalog, fewestLayers: number): Merge[] {
  return groupMerges(catalog, (layers) => {
    const chosen = layersToMerge(layers);
    return layers.length < fewestLayers || chosen.length < 2 ? [] : chosen;
  });
}

/** Rewrites every layer that holds erased users, along with those on top of it. */
export function planPurge(catalog: Catalog): Merge[] {
  return groupMerges(catalog, (layers) => {
    const first = layers.findIndex(({ holdsErased }) => holdsErased);
    return first < 0 ? [] : layers.slice(first);
  });
}

export function mergedLayers<Kind extends Layer>(merge: Merge, layers: readonly Kind[]): Kind[] {
  return layers.filter(({ allocation }) => merge.allocations.includes(allocation));
}
