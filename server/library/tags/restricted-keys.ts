// Deleting a restricted tag does not make its column any less secret, so its key stays restricted.
import type { Catalog } from "#kernel/catalog/catalog";
import { foldName } from "#shared/text";

/** When the key was restricted, for a tag that has it now, or else for one that would be loaded under it. */
export function restrictionOfKey({ whole }: Catalog, key: string): Date | null {
  const tag =
    whole.findTag(key) ??
    whole.secrets.deletedRestricted.find((deleted) => foldName(deleted.key) === foldName(key));
  return tag?.restrictedAt ?? null;
}
