import { z } from "zod";
import type { Prisma } from "../db/generated/client";
import type { Transaction } from "../db/types";
import { armSets, WITH_ARMS } from "../deliveries/arms";
import { discardFiles } from "../files/loose";
import { defineJob } from "../jobs/define";
import { CorralError } from "../shared/errors";
import { type Notice, notice } from "../shared/notices";
import { type Figures, formatSchema, shapingSchema } from "../shared/packages";
import { Overtaken, type Run, type RunContext, withRun } from "../snapshots/run";
import { storedSetOf, takeSnapshot } from "../snapshots/take";
import { announcePackage } from "../webhooks/announce";
import { discardChangeSets } from "./discard";
import { keepEdition, writeEdition } from "./edition";
import { keysOf } from "./files/store";
import { columnTagIds, stemOf } from "./format";

export interface BuildResult extends Figures {
  packageId: string;
  warnings: Notice[];
}

type Commit = (work: (transaction: Transaction) => Promise<BuildResult>) => Promise<BuildResult>;

const WITH_SOURCES = {
  snapshot: { include: { version: true } },
  output: { include: { delivery: { include: WITH_ARMS } } },
} as const;

type Row = Prisma.PackageGetPayload<{ include: typeof WITH_SOURCES }>;

async function warnOfChoices({ stores }: Run, row: Row, members: number): Promise<Notice[]> {
  const limit = shapingSchema.nullable().parse(row.shaping)?.limit ?? 0;
  const arm = row.output
    ? null
    : await stores.db.arm.findUnique({ where: { audienceId: row.audienceId } });
  return [
    ...(members < limit ? [notice("package.belowLimit", { members, limit })] : []),
    ...(arm ? [notice(arm.holdout ? "package.ofHoldout" : "package.ofArm")] : []),
  ];
}

/** Writes a package's files, for the first time or in place of those it has. */
export function buildPackage(
  context: RunContext,
  packageId: string,
  commit: Commit,
): Promise<BuildResult> {
  return withRun(context, async (run) => {
    const { sets, catalog, stores } = run;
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
    const snapshot = row.snapshot ? storedSetOf(row.snapshot.version) : taken?.members;
    if (!snapshot) throw new CorralError("audience.notFound", { audience: row.audienceName });

    const arms = row.output?.delivery.arms.map(({ audienceId, holdout, audience: arm }) => ({
      audienceId,
      holdout,
      assigned: arm.members ? sets.kept(storedSetOf(arm.members)) : sets.nobody,
    }));
    const format = formatSchema.parse(row.format);
    const written = await writeEdition(run, {
      format,
      stem: stemOf(format, row.outputId ?? row.id),
      ...armSets(sets, sets.kept(snapshot), arms ?? [], row.output?.arms ?? []),
      holdoutIds: (row.snapshot ?? taken)?.holdoutIds ?? [],
      keepsLines: row.output !== null,
      share: [0.1, 1],
    });
    const warnings = [
      ...(await warnOfChoices(run, row, written.figures.members)),
      ...written.warnings,
    ];
    const columnIds = columnTagIds(catalog, format);

    return commit(async (transaction) => {
      await run.requireNoNewErasure(transaction);
      await taken?.keep(transaction);
      const { count } = await transaction.package.updateMany({
        where: { ...where, edition: row.edition, expiredAt: null },
        data: {
          ...(await keepEdition(transaction, run, { ...written, warnings })),
          snapshotId: snapshot.version,
          tagIds: [...new Set([...row.tagIds, ...(taken?.tagIds ?? []), ...columnIds])],
        },
      });
      if (count === 0) throw new Overtaken();
      await discardFiles(transaction, keysOf(row.files));
      await discardChangeSets(transaction, { packageId });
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
  // What it is built on is there so that the job is hidden along with a restricted tag.
  input: z.object({ packageId: z.string(), builtOn: z.array(z.string()).optional() }),
  run: (context, { packageId }) => buildPackage(context, packageId, context.finish),
});
