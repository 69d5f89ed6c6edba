// What a load's fields hold before it, and in it.
import type { Holding } from "#engine/layers/held";
import type { NewLayer, Publication } from "#engine/layers/outcome";
import { ownerOf } from "#engine/persons/own-values";
import type { Catalog, Layer } from "#kernel/catalog/catalog";

/**
 * What users have of their own in the new layer's tags and identifier types. A tag whose kind has changed has nothing
 * that fits.
 */
export function publishedHoldings(catalog: Catalog, { tags, identifiers }: NewLayer): Holding[] {
  return [
    ...tags.map(({ field, name, kind, dimensions = [], caseSensitive }) => {
      const tag = catalog.findTag(name);
      const fits =
        tag?.kind === kind &&
        tag.caseSensitive === caseSensitive &&
        tag.dimensions.join() === dimensions.join();
      return fits
        ? { field, layers: tag.layers, ownerNumber: ownerOf(tag) }
        : { field, layers: [] };
    }),
    ...identifiers.map(({ field, type }) => ({
      field,
      type,
      layers: catalog.requireIdentifierType(type.key).layers,
      ownerNumber: ownerOf(type),
    })),
  ];
}

export function holdingsOfLoad({
  newLayer,
  amendment,
}: Pick<Publication, "newLayer" | "amendment">): Holding[] {
  const layersOf = (field: number): Layer[] =>
    [newLayer, amendment ?? []]
      .flat()
      .map(({ allocation, users }) => ({ allocation, field, touched: users }));
  return [
    ...newLayer.tags.map(({ field }) => ({ field, layers: layersOf(field) })),
    ...newLayer.identifiers.map(({ field, type }) => ({ field, type, layers: layersOf(field) })),
  ];
}
