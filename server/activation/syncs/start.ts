import type { Actor } from "#kernel/actor/actor";
import type { Catalog } from "#kernel/catalog/catalog";
import { tagsBehind } from "#kernel/catalog/uses";
import { enqueueJob } from "#kernel/jobs/enqueue";
import type { Transaction } from "#platform/db/types";
import type { SyncCause } from "#shared/syncs";
import { type SendInput, sendJob } from "./job";
import { formatOf, type SyncRow } from "./state/record";

/** Call `stores.jobs.wake()` after the commit. */
export async function enqueueSend(
  transaction: Transaction,
  actor: Actor,
  { whole: catalog }: Catalog,
  sync: SyncRow,
  { cause, ...options }: { cause: SyncCause } & Pick<SendInput, "after" | "retriesRejected">,
): Promise<{ jobId: string }> {
  const { id, destination, output } = sync;
  const audience = catalog.requireAudience(output.delivery.audienceId);
  const tags = tagsBehind(catalog, audience).map(({ key }) => key);
  const input = { ...options, id, builtOn: [audience.id, ...tags, ...formatOf(sync).columns] };
  const title = `${audience.name} → ${destination.name}`;
  const { jobId } = await enqueueJob(transaction, actor, sendJob, input, title);
  await transaction.syncRun.create({ data: { jobId, syncId: id, cause } });
  return { jobId };
}
