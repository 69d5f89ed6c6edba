import type { Actor } from "../auth/actor";
import type { Catalog, CatalogAudience } from "../catalog/catalog";
import { tagsBehind } from "../catalog/uses";
import type { Transaction } from "../db/types";
import { runDeliveryJob } from "../deliveries/job";
import { enqueueJob } from "../jobs/enqueue";
import { takeSnapshotJob } from "../snapshots/job";
import { findJob, lockSchedule, type RunInput } from "./record";

/** What is run. */
export interface Subject {
  readonly audience: CatalogAudience;
  readonly delivery?: { readonly id: string; readonly name: string } | null;
}

/** Joins a run that is still waiting, since that one will see the same data. */
export async function enqueueRun(
  transaction: Transaction,
  actor: Actor,
  catalog: Catalog,
  { audience, delivery }: Subject,
  request: Pick<RunInput, "cause" | "name" | "stamp">,
): Promise<{ jobId: string }> {
  const row = await lockSchedule(
    transaction,
    delivery ? { deliveryId: delivery.id } : { audienceId: audience.id },
  );
  const latest = await findJob(transaction, row);
  if (latest?.state === "queued" && request.name === undefined) return { jobId: latest.id };

  const { id, name } = delivery ?? audience;
  const builtOn = [audience.id, ...tagsBehind(catalog, audience).map(({ key }) => key)];
  const definition = delivery ? runDeliveryJob : takeSnapshotJob;
  const { jobId } = await enqueueJob(
    transaction,
    actor,
    definition,
    { ...request, id, builtOn },
    name,
  );
  const failures = latest?.state === "failed" ? row.failures + 1 : row.failures;
  await transaction.schedule.update({ where: { id: row.id }, data: { jobId, failures } });
  return { jobId };
}
