import { recordAudit } from "#kernel/audit/record";
import type { WriteContext } from "#kernel/jobs/context";
import type { Transaction } from "#platform/db/types";
import { formatOf, remoteOf, type SyncRow } from "./record";

export type Counts = Record<"added" | "removed" | "changed", number>;

/** What the audit log says of a sync. The audience's ID lets an entry be hidden with that. */
export function forAudit(sync: SyncRow): object {
  const { name, audienceId } = sync.output.delivery;
  const { options: _options, ...format } = formatOf(sync);
  return {
    name,
    audienceId,
    destination: sync.destination.name,
    remote: remoteOf(sync).name,
    ...format,
  };
}

/** Adds what the destination has accepted to a run's log, and to the audit log. */
export async function logAccepted(
  transaction: Transaction,
  { actor }: WriteContext,
  sync: SyncRow,
  runId: string,
  counts: Counts,
): Promise<void> {
  const { added, removed, changed } = counts;
  if (added + removed + changed === 0) return;
  await transaction.syncRun.update({
    where: { jobId: runId },
    data: {
      added: { increment: added },
      removed: { increment: removed },
      changed: { increment: changed },
    },
  });
  const after = { ...forAudit(sync), added, removed, changed };
  await recordAudit(transaction, actor, { action: "sync.send", subjectId: sync.id, after });
}
