// Decides which layers are merged. Pure.
import type { Catalog, CatalogIdentifierType, CatalogTag, Layer } from "../catalog/catalog";

/** The newest layers of some tags and identifier types. They come from the same versions, and become one. */
export interface Merge {
  /** Oldest first. */
  readonly versions: readonly number[];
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

/** For the tags and identifier types that have at least `fewestLayers`. */
export function planMerges(catalog: Catalog, fewestLayers: number): Merge[] {
  const merges = new Map<string, Merge>();
  const mergeOf = (layers: readonly Layer[]): Merge | undefined => {
    const versions = layersToMerge(layers).map(({ version }) => version);
    if (layers.length < fewestLayers || versions.length < 2) return undefined;
    const merge = merges.get(versions.join()) ?? { versions, tags: [], identifierTypes: [] };
    merges.set(versions.join(), merge);
    return merge;
  };
  for (const tag of catalog.tags) mergeOf(tag.layers)?.tags.push(tag);
  for (const type of catalog.identifierTypes) mergeOf(type.layers)?.identifierTypes.push(type);
  return [...merges.values()];
}

export function mergedLayers<Kind extends Layer>(merge: Merge, layers: readonly Kind[]): Kind[] {
  return layers.filter(({ version }) => merge.versions.includes(version));
}
