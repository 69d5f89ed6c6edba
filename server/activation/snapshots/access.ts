import { type Actor, requireScope } from "#kernel/actor/actor";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { findPersonalTags } from "#library/personal/tags";
import type { Prisma } from "#platform/db/generated/client";
import { CorralError } from "#shared/errors";
import { type Format, scopesToExport } from "#shared/packages";
import { foldName } from "#shared/text";

export function mayExport(actor: Actor, format: Format): boolean {
  return scopesToExport(format).every((scope) => actor.scopes.includes(scope));
}

export function requireExport(actor: Actor, format: Format): void {
  for (const scope of scopesToExport(format)) requireScope(actor, scope);
}

/** A package or a snapshot is as secret as the audience it was made from, then or now. */
export function notHidden({
  hidden,
}: Catalog): Prisma.PackageWhereInput & Prisma.SnapshotWhereInput {
  if (!hidden) return {};
  return {
    NOT: [{ audienceId: { in: hidden.audienceIds } }, { tagIds: { hasSome: hidden.tagIds } }],
  };
}

/** The keys of the personal tags, if the actor may have other tags as columns but not those. */
export async function findWithheldColumns(stores: Stores, { scopes }: Actor): Promise<string[]> {
  if (!scopes.includes("users:read") || scopes.includes("identifiers:export")) return [];
  const tags = await findPersonalTags(stores, await stores.catalog.read());
  return tags.map(({ key }) => key);
}

/** For whatever puts a package's contents into the actor's hands. */
export async function requireContents(stores: Stores, actor: Actor, format: Format): Promise<void> {
  requireExport(actor, format);
  const withheld = await findWithheldColumns(stores, actor);
  const tag = withheld.find((key) => hasColumn(format, key));
  if (tag !== undefined) throw new CorralError("personal.column", { tag });
}

export function hasColumn({ columns }: Format, key: string): boolean {
  return columns.some((column) => foldName(column) === foldName(key));
}
