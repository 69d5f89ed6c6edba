import { randomUUID } from "node:crypto";
import { z } from "zod";
import { resolveRules } from "#engine/rules/resolve";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { changeCatalog } from "#kernel/catalog/change";
import { loadCatalogFor } from "#kernel/catalog/load";
import { originIdsBehind } from "#kernel/catalog/uses";
import type { Stores } from "#kernel/stores";
import { writeVersion } from "#library/audiences/write-version";
import type { Transaction } from "#platform/db/types";
import type { DeliveryRequest } from "#shared/deliveries";
import { CorralError } from "#shared/errors";
import { foldName } from "#shared/text";
import { checkFormat } from "../packages/format";
import { requireContents } from "../snapshots/access";
import { armAudienceName, checkArms, chooseArms, shareOf } from "../snapshots/arms";
import { requestRun } from "../snapshots/runs";
import { setTiming } from "../snapshots/schedule-record";
import { toBoundColumns } from "./hold";
import { runnableDelivery } from "./tasks";

export async function refuseTakenName(
  transaction: Transaction,
  name: string,
  ownId: string,
): Promise<void> {
  if (z.guid().safeParse(name).success) throw new CorralError("audience.nameLikeId", { name });
  const taken = await transaction.delivery.count({
    where: { foldedName: foldName(name), id: { not: ownId } },
  });
  if (taken > 0) throw new CorralError("delivery.nameTaken", { name });
}

/** Creates the delivery and starts its first run. `conclude` joins that commit. */
export async function createDelivery(
  stores: Stores,
  actor: Actor,
  request: DeliveryRequest,
  conclude?: (transaction: Transaction, created: { id: string; jobId: string }) => Promise<void>,
): Promise<{ id: string; jobId: string }> {
  const { name, limit, excludeDays, arms, schedule = { cron: null, onChange: false } } = request;
  checkArms(arms);
  if (arms.length > 0) requireScope(actor, "audiences:write");
  const earlier = await stores.catalog.read();
  for (const output of request.outputs) {
    await requireContents(stores, actor, checkFormat(earlier, output));
  }
  const id = randomUUID();

  const { jobId } = await changeCatalog(stores, async (transaction) => {
    const catalog = await loadCatalogFor(actor, transaction, earlier);
    const audience = catalog.requireAudience(request.audience);
    resolveRules(catalog, [audience.rule.root]);
    await refuseTakenName(transaction, name, id);
    const outputs = request.outputs.map((output, index) => ({
      format: checkFormat(catalog, output),
      arms: chooseArms(arms, output.arms),
      createdAt: new Date(Date.now() + index),
    }));

    // With a seed of its own, its holdout is independent of every other delivery's.
    const fields = { name, limit, excludeDays, audienceId: audience.id, seed: request.seed ?? id };
    await transaction.delivery.create({
      data: {
        ...fields,
        ...toBoundColumns(request.bounds),
        id,
        foldedName: foldName(name),
        createdBy: actor.name,
        outputs: { create: outputs },
      },
    });
    for (const [position, arm] of arms.entries()) {
      const nobody = await transaction.allocation.create({
        data: { purpose: "members", publishedAt: new Date() },
      });
      const written = await writeVersion(transaction, actor, {
        name: armAudienceName(name, arm.name),
        expectedVersion: 0,
        tagIds: originIdsBehind(catalog, [audience]),
        content: {
          members: { allocation: nobody.id, users: 0 },
          origin: { type: "arm", deliveryId: id },
        },
        count: 0,
        countedOn: catalog,
      });
      await transaction.arm.create({
        data: {
          deliveryId: id,
          position,
          name: arm.name,
          share: shareOf(arm),
          holdout: arm.holdout,
          audienceId: written.id,
        },
      });
      if (arm.holdout) {
        const where = { id: written.id };
        await transaction.audience.update({ where, data: { holdoutOf: written.id } });
      }
    }
    await setTiming(transaction, { deliveryId: id }, schedule, catalog.workspace.timeZone);
    await recordAudit(transaction, actor, {
      action: "delivery.create",
      subjectId: id,
      after: {
        ...fields,
        audienceName: audience.name,
        arms,
        schedule,
        bounds: request.bounds,
        outputs: outputs.map(({ format }) => format),
      },
    });
    const runnable = runnableDelivery({ id, name }, audience);
    const started = await requestRun(transaction, actor, catalog, runnable);
    await conclude?.(transaction, { id, ...started });
    return started;
  });
  stores.jobs.wake();
  return { id, jobId };
}
