import type { Actor } from "../auth/actor";
import type { Catalog } from "../catalog/catalog";
import type { Prisma } from "../db/generated/client";
import { toStorableText } from "../db/json";
import { CorralError } from "../shared/errors";
import type { Notice } from "../shared/notices";
import {
  hashSchema,
  type Link,
  type Package,
  type PackageList,
  type PackageQuery,
} from "../shared/packages";
import type { Stores } from "../stores";
import { mayExport } from "./access";
import { revealToken } from "./tokens";

const WITH_LINKS = {
  links: {
    orderBy: { createdAt: "desc" },
    include: {
      _count: { select: { pulls: true } },
      pulls: { orderBy: { pulledAt: "desc" }, take: 1 },
    },
  },
} as const;

type PackageRow = Prisma.PackageGetPayload<{ include: typeof WITH_LINKS }>;

/** Without the audience's name, which is nobody's business outside the company. */
export function fileNameOf({
  id,
  idType,
  hash,
}: Pick<PackageRow, "id" | "idType" | "hash">): string {
  return `${[idType, hash ?? [], id.slice(0, 8)].flat().join("-")}.txt`;
}

export function linkState(link: { revokedAt: Date | null; expiresAt: Date }): Link["state"] {
  if (link.revokedAt) return "revoked";
  return link.expiresAt > new Date() ? "active" : "expired";
}

function toLink(
  { settings }: Stores,
  actor: Actor,
  row: PackageRow,
  link: PackageRow["links"][number],
): Link {
  const state = linkState(link);
  const token =
    state === "active" &&
    mayExport(actor, row) &&
    revealToken(settings.secret, link.tokenEncrypted);
  return {
    id: link.id,
    name: link.name,
    url: token ? `${settings.publicUrl}/p/${token}/${fileNameOf(row)}` : null,
    state,
    expiresAt: link.expiresAt.toISOString(),
    createdAt: link.createdAt.toISOString(),
    pulls: link._count.pulls,
    lastPulledAt: link.pulls[0]?.pulledAt.toISOString() ?? null,
  };
}

async function toPackages(
  stores: Stores,
  actor: Actor,
  rows: readonly PackageRow[],
): Promise<Package[]> {
  const stopped = await stores.db.job.findMany({
    where: { id: { in: rows.map(({ jobId }) => jobId) }, state: { in: ["failed", "cancelled"] } },
    select: { id: true, error: true },
  });
  const figure = (value: bigint | null): number | null => (value === null ? null : Number(value));
  return rows.map((row) => {
    const failure = stopped.find(({ id }) => id === row.jobId);
    return {
      id: row.id,
      audienceId: row.audienceId,
      audienceName: row.audienceName,
      idType: row.idType,
      hash: hashSchema.nullable().parse(row.hash),
      state: row.fileKey ? "ready" : failure ? "failed" : "building",
      jobId: row.jobId,
      error: (failure?.error ?? null) as Notice | null,
      members: figure(row.members),
      membersWithId: figure(row.membersWithId),
      lines: figure(row.lines),
      bytes: figure(row.bytes),
      sha256: row.sha256,
      fileName: fileNameOf(row),
      createdAt: row.createdAt.toISOString(),
      createdBy: row.createdBy,
      links: row.links.map((link) => toLink(stores, actor, row, link)),
    };
  });
}

/** A package is as secret as the audience it was made from, then or now. */
export function visiblePackages({ hidden }: Catalog): Prisma.PackageWhereInput {
  if (!hidden) return {};
  return {
    NOT: [{ audienceId: { in: hidden.audienceIds } }, { tagIds: { hasSome: hidden.tagIds } }],
  };
}

export async function readPackage(stores: Stores, actor: Actor, id: string): Promise<Package> {
  const rows = await stores.db.package.findMany({
    where: { id: toStorableText(id), ...visiblePackages(await stores.catalog.read()) },
    include: WITH_LINKS,
  });
  const [found] = await toPackages(stores, actor, rows);
  if (!found) throw new CorralError("package.notFound");
  return found;
}

export async function listPackages(
  stores: Stores,
  actor: Actor,
  query: PackageQuery,
): Promise<PackageList> {
  const catalog = await stores.catalog.read();
  const where = {
    audienceId: query.audience && catalog.requireAudience(query.audience).id,
    ...visiblePackages(catalog),
  };
  const rows = await stores.db.package.findMany({
    where,
    include: WITH_LINKS,
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take: query.limit,
    skip: query.offset,
  });
  return {
    packages: await toPackages(stores, actor, rows),
    total: await stores.db.package.count({ where }),
  };
}
