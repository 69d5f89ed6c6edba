import { type Actor, requireScope } from "../auth/actor";
import type { Catalog } from "../catalog/catalog";
import type { Prisma } from "../db/generated/client";
import { type Format, scopesToExport } from "../shared/packages";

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
