import type { NewLayerTag, Terms } from "#engine/layers/outcome";
import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { shapeOf } from "#kernel/catalog/history";
import { refuseIfTagInRules } from "#library/lineage/refusals";
import { refuseReservedKey } from "#library/tags/importable";
import { CorralError } from "#shared/errors";
import { isWorkedOut } from "#shared/tags";
import { foldName } from "#shared/text";

export function checkDimensions(
  catalog: Catalog,
  tag: CatalogTag,
  incoming: readonly string[],
  replace: boolean,
): void {
  if (tag.dimensions.map(foldName).join() === incoming.map(foldName).join()) return;
  const dimensions = tag.dimensions.join(", ") || "none";
  if (!replace) throw new CorralError("tag.dimensionChange", { tag: tag.key, dimensions });
  refuseIfTagInRules(catalog, tag, "tag.inUse");
}

type Incoming = Pick<NewLayerTag, "name" | "kind" | "caseSensitive" | "dimensions">;

function checkTag(
  catalog: Catalog,
  incoming: Incoming,
  { replace, source, absorbed }: Terms,
): void {
  // A refresh or a merge checks for itself that its tags are still what they were.
  if (isWorkedOut(source) || absorbed) return;
  refuseReservedKey(catalog, incoming.name);
  const tag = catalog.findTag(incoming.name);
  if (!tag) return;
  if (!replace && tag.caseSensitive !== incoming.caseSensitive) {
    throw new CorralError("import.caseChange", { tag: tag.key });
  }
  checkDimensions(catalog, tag, incoming.dimensions ?? [], replace);
  const { dimensions = [] } = incoming;
  if (
    replace &&
    tag.past &&
    shapeOf(tag) !== shapeOf({ ...tag, ...incoming, dimensions: [...dimensions] })
  )
    throw new CorralError("history.wouldBeLost", { tag: tag.key });
  if (tag.kind === incoming.kind) return;
  if (!replace)
    throw new CorralError("import.kindChange", { tag: tag.key, from: tag.kind, to: incoming.kind });
  refuseIfTagInRules(catalog, tag, "tag.inUse");
}

/** Refuses a layer that would change what an existing tag means. */
export function checkCompatible(catalog: Catalog, tags: readonly Incoming[], terms: Terms): void {
  for (const tag of tags) checkTag(catalog, tag, terms);
}
