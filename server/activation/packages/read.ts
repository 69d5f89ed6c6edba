import { z } from "zod";
import type { Actor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import type { Package as PackageRow, Prisma } from "#platform/db/generated/client";
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import { type Notice, noticeSchema } from "#shared/notices";
import {
  figuresSchema,
  fileSchema,
  formatSchema,
  type Package,
  type PackageList,
  type PackageQuery,
  shapingSchema,
} from "#shared/packages";
import { findWithheldColumns, notHidden } from "../snapshots/access";
import { layoutOf } from "./format";
import { toLink, WITH_LINKS } from "./read-links";

const WITH_DETAILS = {
  ...WITH_LINKS,
  snapshot: true,
  output: true,
  trims: { where: { isCurrent: true } },
} as const;

const NO_FIGURES = {
  members: null,
  suppressed: null,
  withoutConsent: null,
  withoutId: null,
  membersWithId: null,
  withheld: null,
  lines: null,
};

/** Whether its files may be handed out. */
export function isServable({ edition, cleanOf }: PackageRow, erasures: number): boolean {
  return edition !== null && cleanOf >= erasures;
}

function stateOf(
  row: PackageRow,
  jobState: string | undefined,
  erasures: number,
): Package["state"] {
  if (row.expiredAt) return "expired";
  if (jobState === "queued" || jobState === "running") return "building";
  if (!row.builtAt) return "failed";
  return isServable(row, erasures) ? "ready" : "stale";
}

export async function findPackages(
  stores: Stores,
  actor: Actor,
  where: Prisma.PackageWhereInput,
  page: { take?: number; skip?: number } = {},
): Promise<Package[]> {
  const catalog = await stores.catalog.read();
  const [rows, jobs] = await stores.db.$transaction(
    async (transaction) => {
      const found = await transaction.package.findMany({
        where: { ...where, ...notHidden(catalog) },
        include: WITH_DETAILS,
        orderBy: [{ createdAt: "desc" }, { id: "desc" }],
        ...page,
      });
      const ids = found.map(({ jobId }) => jobId);
      const select = { id: true, state: true, error: true };
      return [
        found,
        await transaction.job.findMany({ where: { id: { in: ids } }, select }),
      ] as const;
    },
    // Both reads see one moment. Otherwise a job that succeeded between them would make its package look failed.
    { isolationLevel: "RepeatableRead" },
  );
  const withheld = await findWithheldColumns(stores, actor);
  return rows.map((row) => {
    const job = jobs.find(({ id }) => id === row.jobId);
    const format = formatSchema.parse(row.format);
    const served = row.trims[0] ?? row;
    const files = z.array(fileSchema).parse(served.files);
    return {
      id: row.id,
      audienceId: row.audienceId,
      audienceName: row.audienceName,
      ...format,
      label: layoutOf(format).label,
      shaping: shapingSchema.nullable().parse(row.shaping),
      snapshotId: row.snapshotId,
      audienceSize: row.snapshot && Number(row.snapshot.audienceSize),
      excluded: row.snapshot && Number(row.snapshot.excluded),
      deliveryId: row.output?.deliveryId ?? null,
      outputId: row.outputId,
      state: stateOf(row, job?.state, catalog.workspace.erasures),
      jobId: row.jobId,
      error: job?.state === "failed" ? (job.error as Notice) : null,
      warnings: z.array(noticeSchema).parse(row.warnings),
      ...(figuresSchema.nullable().parse(served.figures) ?? NO_FIGURES),
      files,
      createdAt: row.createdAt.toISOString(),
      createdBy: row.createdBy,
      links: row.links.map((link) =>
        toLink(stores, actor, link, { format, files, withheld, ownerId: row.outputId ?? row.id }),
      ),
    };
  });
}

export async function readPackage(stores: Stores, actor: Actor, id: string): Promise<Package> {
  const [found] = await findPackages(stores, actor, { id: toStorableText(id) });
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
    ...(query.delivery && { output: { deliveryId: toStorableText(query.delivery) } }),
  };
  return {
    packages: await findPackages(stores, actor, where, { take: query.limit, skip: query.offset }),
    total: await stores.db.package.count({ where: { ...where, ...notHidden(catalog) } }),
  };
}
