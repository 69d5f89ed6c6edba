import type { Actor } from "#kernel/actor/actor";
import { unseal } from "#kernel/actor/sealing";
import type { Stores } from "#kernel/stores";
import type { PackageLink, Prisma } from "#platform/db/generated/client";
import type { Format, Link } from "#shared/packages";
import { extensionOf } from "../presets/define";
import { requirePreset } from "../presets/registry";
import { hasColumn, mayExport } from "../snapshots/access";
import { stemOf } from "./format";

export const MANIFEST = "manifest.json";
export const CHANGES = "changes.json";

export const WITH_PULLS = {
  _count: { select: { pulls: true } },
  pulls: { orderBy: { pulledAt: "desc" }, take: 1 },
} as const;

export const WITH_LINKS = {
  links: { where: { sync: null }, orderBy: { createdAt: "desc" }, include: WITH_PULLS },
} as const;

/** What a link leads to. */
export interface Contents {
  readonly format: Format;
  readonly files: readonly unknown[];
  /** The package or the output whose ID is in the files' names. */
  readonly ownerId: string;
  /** The tags that the actor may not have as columns. */
  readonly withheld: readonly string[];
}

export function linkState({ revokedAt, expiresAt }: PackageLink): Link["state"] {
  if (revokedAt) return "revoked";
  return expiresAt === null || expiresAt > new Date() ? "active" : "expired";
}

export function activeLinks(now = new Date()): Prisma.PackageLinkWhereInput {
  return { revokedAt: null, OR: [{ expiresAt: null }, { expiresAt: { gt: now } }] };
}

export function toLink(
  { settings }: Stores,
  actor: Actor,
  link: Prisma.PackageLinkGetPayload<{ include: typeof WITH_PULLS }>,
  { format, files, ownerId, withheld }: Contents,
): Link {
  const state = linkState(link);
  const isShown =
    state === "active" &&
    mayExport(actor, format) &&
    !withheld.some((key) => hasColumn(format, key));
  const reveal = (sealed: string | null): string | null =>
    (isShown && sealed && unseal(settings.secret, "package links", sealed)) || null;
  const token = reveal(link.tokenEncrypted);
  const urlOf = (name: string): string | null =>
    token && `${settings.publicUrl}/p/${token}/${name}`;
  const fileName = `${stemOf(format, ownerId)}.${extensionOf(requirePreset(format.preset))}`;
  return {
    id: link.id,
    name: link.name,
    url: urlOf(files.length > 1 ? MANIFEST : fileName),
    manifestUrl: urlOf(MANIFEST),
    changesUrl: link.outputId && urlOf(CHANGES),
    userName: link.userName,
    password: reveal(link.passwordEncrypted),
    state,
    expiresAt: link.expiresAt?.toISOString() ?? null,
    createdAt: link.createdAt.toISOString(),
    pulls: link._count.pulls,
    lastPulledAt: link.pulls[0]?.pulledAt.toISOString() ?? null,
    completedAt: link.completedAt?.toISOString() ?? null,
  };
}
