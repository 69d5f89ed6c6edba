import type { Actor } from "../../kernel/actor/actor";
import type { Catalog, CatalogAudience } from "../../kernel/catalog/catalog";
import { tagsBehind } from "../../kernel/catalog/uses";
import { enqueueJob } from "../../kernel/jobs/enqueue";
import type { Transaction } from "../../platform/db/types";
import { runDeliveryJob } from "../deliveries/job";
import { takeSnapshotJob } from "./job";
import { findJob, lockSchedule, type RunInput } from "./schedule-record";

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
