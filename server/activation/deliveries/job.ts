import { type Run, withRun } from "#engine/layers/run";
import { finishByChangingCatalog } from "#kernel/catalog/change";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { Overtaken } from "#kernel/jobs/overtaken";
import { announcePackage } from "#kernel/webhooks/announce";
import { CorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { type Format, formatSchema } from "#shared/packages";
import { type Edition, keepEdition, writeEdition } from "../packages/edition";
import { columnTagIds, stemOf, withAllOptions } from "../packages/format";
import { armSets, WITH_ARMS } from "../snapshots/arms";
import { noteSuccess, type RunInput, runInputSchema } from "../snapshots/schedule-record";
import { takeSnapshot } from "../snapshots/take";
import { assignArms } from "./assign";
import { endHold, holdIfOutOfBounds } from "./hold";
import { stampOfDelivery } from "./stamp";

interface RunResult {
  snapshotId: number;
  members: number;
  entered: number | null;
  exited: number | null;
  packageIds: string[];
  warnings: Notice[];
}

/** The snapshot, the split and every package commit together, so no two platforms ever see different runs. */
async function runDelivery(
  context: JobContext,
  run: Run,
  { id, cause, name }: RunInput,
): Promise<RunResult> {
  const { stores, catalog, sets } = run;
  const delivery = await stores.db.delivery.findUnique({
    where: { id },
    include: { ...WITH_ARMS, assignments: true, outputs: { orderBy: { createdAt: "asc" } } },
  });
  if (!delivery) throw new CorralError("delivery.notFound");
  const audience = catalog.requireAudience(delivery.audienceId);
  const stamp = await stampOfDelivery(stores.db, catalog, delivery);
  const { limit, seed, excludeDays } = delivery;
  const shaping = { limit, seed, excludeDays };
  const holdoutIds = delivery.arms.flatMap((arm) => (arm.holdout ? arm.audienceId : []));
  const order = { audience, cause, name, shaping, holdoutIds, series: id };
  const snapshot = await takeSnapshot(run, order);
  const { members, entered, exited } = snapshot;
  await holdIfOutOfBounds(run, delivery, snapshot);

  run.progress(0.1, notice("delivery.splitting"));
  const assignment = await assignArms(run, delivery, snapshot);
  const made: { outputId: string; format: Format; edition: Edition }[] = [];
  const step = 0.8 / delivery.outputs.length;
  for (const [index, output] of delivery.outputs.entries()) {
    const format = await withAllOptions(stores.db, formatSchema.parse(output.format));
    const edition = await writeEdition(run, {
      format,
      stem: stemOf(format, output.id),
      ...armSets(sets, sets.stored(members), assignment.arms, output.arms),
      behind: snapshot,
      keepsLines: true,
      share: [0.2 + index * step, 0.2 + (index + 1) * step],
    });
    made.push({ outputId: output.id, format, edition });
  }

  return finishByChangingCatalog(context, async (transaction) => {
    await run.requireNoNewErasure(transaction);
    await noteSuccess(transaction, { deliveryId: id }, stamp);
    await snapshot.keep(transaction);
    // An assignment is permanent, so the run starts again if the rule or the split was edited while it ran.
    const { count } = await transaction.delivery.updateMany({
      where: {
        id,
        revision: delivery.revision,
        snapshotId: delivery.snapshotId,
        audience: { version: audience.version },
      },
      data: { snapshotId: members.allocation },
    });
    if (count === 0) throw new Overtaken();
    await assignment.keep(transaction);
    await endHold(transaction, id);

    const packageIds: string[] = [];
    for (const { outputId, format, edition } of made) {
      const { id: packageId } = await transaction.package.create({
        data: {
          ...(await keepEdition(transaction, run, edition)),
          outputId,
          format,
          shaping,
          jobId: context.jobId,
          createdBy: context.actor.name,
          audienceId: audience.id,
          audienceName: audience.name,
          snapshotId: members.allocation,
          tagIds: [...snapshot.tagIds, ...columnTagIds(catalog, format)],
        },
      });
      await transaction.exposure.create({
        data: { edition: edition.edition, packageId, deliveryId: id },
      });
      await announcePackage(transaction, packageId);
      packageIds.push(packageId);
    }
    const warnings =
      limit && members.users < limit
        ? [notice("package.belowLimit", { members: members.users, limit })]
        : [];
    return {
      snapshotId: members.allocation,
      members: members.users,
      entered,
      exited,
      packageIds,
      warnings,
    };
  });
}

export const runDeliveryJob = defineJob({
  kind: "run-delivery",
  lane: "refresh",
  scope: "packages:write",
  input: runInputSchema,
  run: (context, input) => withRun(context, (run) => runDelivery(context, run, input)),
});
