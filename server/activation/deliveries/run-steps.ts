// The steps of one delivery's run: its snapshot, then its split and packages, and then their commit.

import type { Run } from "#engine/layers/run";
import { Overtaken } from "#kernel/jobs/overtaken";
import { announcePackage } from "#kernel/webhooks/announce";
import type { Transaction } from "#platform/db/types";
import { type Notice, notice } from "#shared/notices";
import { type Format, formatSchema, type Shaping } from "#shared/packages";
import { type Edition, keepEdition, writeEdition } from "../packages/edition";
import { columnTagIds, stemOf, withAllOptions } from "../packages/format";
import { findUsersAbove } from "../packages/places-above";
import { armSets } from "../snapshots/arms";
import { noteSuccess, type RunInput } from "../snapshots/schedule-record";
import { type TakenSnapshot, takeSnapshot } from "../snapshots/take";
import { asApproved } from "./approved";
import { assignArms } from "./assign";
import { endHold, holdIfOutOfBounds } from "./hold";
import { stampOfDelivery } from "./stamp";
import type { DeliveryToRun } from "./together";

export interface RunResult {
  snapshotId: number;
  members: number;
  entered: number | null;
  exited: number | null;
  packageIds: string[];
  warnings: Notice[];
}

/** A delivery's run, up to its snapshot. */
export interface Cut {
  readonly delivery: DeliveryToRun;
  readonly stamp: string;
  readonly shaping: Shaping;
  readonly snapshot: TakenSnapshot;
}

export type Commit = (transaction: Transaction, jobId: string) => Promise<RunResult>;

/** Only the members go by what was approved. Consent and all else go by today's definitions. */
export async function snapshotDelivery(
  run: Run,
  delivery: DeliveryToRun,
  { cause, name }: Pick<RunInput, "cause" | "name">,
): Promise<Pick<Cut, "shaping" | "snapshot">> {
  const { catalog, shaping: approved } = await asApproved(run.stores.db, run.catalog, delivery);
  const shaping = { ...approved, seed: delivery.seed };
  const holdoutIds = delivery.arms.flatMap((arm) => (arm.holdout ? arm.audienceId : []));
  const taking = catalog === run.catalog ? run : run.quietly(catalog);
  const snapshot = await takeSnapshot(taking, {
    audience: catalog.requireAudience(delivery.audienceId),
    cause,
    name,
    shaping,
    holdoutIds,
    series: delivery.id,
  });
  return { shaping, snapshot };
}

export async function cutDelivery(
  run: Run,
  delivery: DeliveryToRun,
  input: Pick<RunInput, "cause" | "name">,
): Promise<Cut> {
  const stamp = await stampOfDelivery(run.stores.db, run.catalog, delivery, run.now);
  const { shaping, snapshot } = await snapshotDelivery(run, delivery, input);
  await holdIfOutOfBounds(run, delivery, snapshot);
  return { delivery, stamp, shaping, snapshot };
}

/** Splits the snapshot and writes the packages, filling the progress bar from `from` to `to`. */
export async function buildDelivery(
  run: Run,
  { delivery, stamp, shaping, snapshot }: Cut,
  [from, to]: [number, number],
): Promise<Commit> {
  const { stores, catalog, sets } = run;
  const { id } = delivery;
  const { limit } = shaping;
  const { members, entered, exited } = snapshot;
  const audience = catalog.requireAudience(delivery.audienceId);
  run.progress(from, notice("delivery.splitting"));
  const assignment = await assignArms(run, delivery, snapshot);
  const above = await findUsersAbove(run, audience);
  const made: { outputId: string; format: Format; edition: Edition }[] = [];
  const step = (to - from) / delivery.outputs.length;
  for (const [index, output] of delivery.outputs.entries()) {
    const format = await withAllOptions(stores.db, formatSchema.parse(output.format));
    const edition = await writeEdition(run, {
      format,
      stem: stemOf(format, output.id),
      ...armSets(sets, sets.stored(members), assignment.arms, output.arms),
      behind: snapshot,
      above,
      keepsLines: true,
      share: [from + index * step, from + (index + 1) * step],
    });
    made.push({ outputId: output.id, format, edition });
  }

  return async (transaction, jobId) => {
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
          jobId,
          createdBy: run.actor.name,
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
  };
}
