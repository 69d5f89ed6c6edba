import { z } from "zod";
import { type Run, withRun } from "#engine/layers/run";
import { catchUpFormulas } from "#ingest/formulas/catch-up";
import { storedSetOf } from "#kernel/catalog/catalog";
import type { WriteContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { Overtaken } from "#kernel/jobs/overtaken";
import { discardFiles } from "#kernel/uploads/loose";
import { announcePackage } from "#kernel/webhooks/announce";
import type { Transaction } from "#platform/db/types";
import { CorralError, isRefusal } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { type Figures, formatSchema, shapingSchema } from "#shared/packages";
import { takeSnapshot } from "../snapshots/take";
import { contentsOf, type PackageWithSources, WITH_SOURCES } from "./contents";
import { discardChangeSets, discardTrims } from "./discard";
import { keepEdition, writeEdition } from "./edition";
import { keysOf } from "./files/store";
import { columnTagIds, stemOf } from "./format";
import { findUsersAbove } from "./places-above";

export interface BuildResult extends Figures {
  packageId: string;
  warnings: Notice[];
}

type Commit = (work: (transaction: Transaction) => Promise<BuildResult>) => Promise<BuildResult>;

function warnOfChoices({ catalog }: Run, row: PackageWithSources, members: number): Notice[] {
  const limit = shapingSchema.nullable().parse(row.shaping)?.limit ?? 0;
  const audience = row.output ? undefined : catalog.findAudience(row.audienceId);
  const isHoldout = audience?.holdoutOf === row.audienceId;
  return [
    ...(members < limit ? [notice("package.belowLimit", { members, limit })] : []),
    ...(isHoldout ? [notice("package.ofHoldout")] : []),
    ...(audience?.deliveryId && !isHoldout ? [notice("package.ofArm")] : []),
  ];
}

/** Writes a package's files, for the first time or in place of those it has. */
export function buildPackage(
  context: WriteContext,
  packageId: string,
  commit: Commit,
): Promise<BuildResult> {
  return withRun(context, async (run) => {
    const { catalog, stores } = run;
    const where = { id: packageId };
    const row = await stores.db.package.findUnique({ where, include: WITH_SOURCES });
    if (!row) throw new CorralError("package.notFound");
    if (row.expiredAt) throw new CorralError("package.expired");

    const audience = catalog.findAudience(row.audienceId);
    const shaping = shapingSchema.parse(row.shaping ?? {});
    const taken =
      audience && !row.snapshot
        ? await takeSnapshot(run, { audience, shaping, cause: "package" })
        : undefined;
    const snapshot = row.snapshot ? storedSetOf(row.snapshot.allocation) : taken?.members;
    const behind = row.snapshot ?? taken;
    if (!snapshot || !behind) {
      throw new CorralError("audience.notFound", { audience: row.audienceName });
    }

    const contents = await contentsOf(run, row, snapshot, behind);
    const { format } = contents;
    // An erasure builds packages again, and must not be stopped by a rule that has broken since.
    const above =
      audience &&
      (await findUsersAbove(run, audience).catch((error: unknown) => {
        if (!isRefusal(error)) throw error;
        return undefined;
      }));
    const written = await writeEdition(run, {
      ...contents,
      above,
      stem: stemOf(format, row.outputId ?? row.id),
      keepsLines: row.output !== null,
      share: [0.1, 1],
    });
    const warnings = [...warnOfChoices(run, row, written.figures.members), ...written.warnings];
    const columnIds = columnTagIds(catalog, format);

    return commit(async (transaction) => {
      await run.requireNoNewErasure(transaction);
      await taken?.keep(transaction);
      const { count } = await transaction.package.updateMany({
        where: { ...where, edition: row.edition, expiredAt: null },
        data: {
          ...(await keepEdition(transaction, run, { ...written, warnings })),
          snapshotId: snapshot.allocation,
          tagIds: [...new Set([...row.tagIds, ...(taken?.tagIds ?? []), ...columnIds])],
        },
      });
      if (count === 0) throw new Overtaken();
      await discardFiles(transaction, keysOf(row.files));
      await discardChangeSets(transaction, { packageId });
      await discardTrims(transaction, { packageId });
      await transaction.exposure.create({
        data: { edition: written.edition, packageId, deliveryId: row.output?.deliveryId },
      });
      await announcePackage(transaction, packageId);
      return { packageId, ...written.figures, warnings };
    });
  });
}

export const buildPackageJob = defineJob({
  kind: "build-package",
  lane: "interactive",
  scope: "packages:write",
  // `builtOn` lets the job be hidden from those who may not see a restricted tag behind it.
  input: z.object({ packageId: z.string(), builtOn: z.array(z.string()).optional() }),
  async run(context, { packageId }) {
    const row = await context.stores.db.package.findUnique({
      where: { id: packageId },
      select: { audienceId: true, snapshotId: true, format: true },
    });
    if (row) {
      const audienceIds = row.snapshotId === null ? [row.audienceId] : [];
      await catchUpFormulas(context, audienceIds, formatSchema.parse(row.format).columns);
    }
    return buildPackage(context, packageId, context.finish);
  },
});
