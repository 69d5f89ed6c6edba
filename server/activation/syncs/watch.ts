// Alerts for syncs that fail, that leave rows behind, or that wait for approval.

import type { Stores } from "#kernel/stores";
import type { Incident } from "#kernel/webhooks/incidents";
import { Prisma } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { remoteStatusSchema } from "#shared/destinations";
import { notice } from "#shared/notices";
import { outcomeSchema, reasonsSchema } from "#shared/syncs";
import { nodeId } from "#shared/tasks";
import { listApprovals } from "./approval/pending";
import { warnOfGaps } from "./conclude";
import { readFailures } from "./state/failures";
import { hasUnknownMembers, remoteOf, type SyncRow, WITH_PARTS } from "./state/record";

/** These may pass by themselves, so they are an incident only after several runs. */
const PASSING = ["destination.unavailable", "link.rebuilding", "job.interrupted"];
const PASSING_FAILURES = 3;

type Finding = Pick<Incident, "severity" | "reason">;

/** What the platform has said of its own accord, after it took the rows. */
async function findRemark(db: Transaction, sync: SyncRow): Promise<string | undefined> {
  const status = remoteStatusSchema.nullable().parse(sync.status);
  if (status?.isTrouble) return status.state ?? "";
  const run = await db.syncRun.findFirst({
    where: { syncId: sync.id, outcome: { not: Prisma.DbNull } },
    orderBy: { createdAt: "desc" },
  });
  return run ? outcomeSchema.parse(run.outcome).failures[0] : undefined;
}

async function judge(db: Transaction, sync: SyncRow): Promise<Finding | undefined> {
  const { count, error } = await readFailures(db, sync);
  if (error && (count >= PASSING_FAILURES || !PASSING.includes(error.code)))
    return { severity: "broken", reason: error };
  const isUnsafe = sync.refusedRemovals > 0 || hasUnknownMembers(sync);
  if (isUnsafe || sync.rejected > 0) {
    const run = await db.syncRun.findFirst({
      where: { syncId: sync.id, rejected: { gt: 0 } },
      orderBy: { createdAt: "desc" },
    });
    const [reason] = warnOfGaps(sync, reasonsSchema.parse(run?.reasons ?? []));
    if (reason) return { severity: isUnsafe ? "broken" : "warning", reason };
  }
  const remark = await findRemark(db, sync);
  if (remark === undefined) return undefined;
  const params = { name: sync.destination.name, reason: remark };
  return { severity: "warning", reason: notice("sync.remoteTrouble", params) };
}

export async function findSyncIncidents(stores: Stores): Promise<Incident[]> {
  const { db } = stores;
  const incidents: Incident[] = [];
  for (const sync of await db.sync.findMany({ include: WITH_PARTS })) {
    const finding = await judge(db, sync);
    const subject = nodeId("sync", sync.id);
    const name = `${sync.destination.name} · ${remoteOf(sync).name}`;
    // A warning that turns into a failure is another incident, of which webhooks have to hear.
    if (finding)
      incidents.push({ key: `${finding.severity} ${subject}`, subject, name, ...finding });
  }
  for (const { deliveryId, deliveryName: delivery, syncs } of await listApprovals(stores)) {
    const subject = nodeId("delivery", deliveryId);
    const waiting = syncs.find(({ isNew }) => isNew);
    const reason = waiting
      ? notice("approval.awaited", { name: waiting.destinationName, delivery })
      : notice("approval.changeAwaited", { delivery });
    incidents.push({
      key: `approval ${subject}`,
      subject,
      name: delivery,
      severity: "warning",
      reason,
    });
  }
  return incidents;
}
