// Incidents are read from the state of things, since what dies with its server cannot report itself.

import { maxBy } from "es-toolkit";
import { findSyncIncidents } from "#activation/syncs/watch";
import { findUnsuccessful } from "#engine/layers/compaction/schedule";
import { describeSource } from "#ingest/source-records/read";
import { findFailingComparison } from "#ingest/sources/drift/job";
import { findMetricIncidents } from "#insight/metrics/watch";
import type { Stores } from "#kernel/stores";
import { type Incident, openAlert, resolveAlerts } from "#kernel/webhooks/incidents";
import { type Notice, notice } from "#shared/notices";
import { isStream } from "#shared/origins";
import { driftOf, type Source } from "#shared/sources";
import { nodeId, type Task } from "#shared/tasks";
import { describeAllTasks } from "./read";

const PREFIX = "watch ";
const KEPT_DAYS = 90;
/** A load that a quality rule holds has an alert of its own. */
const HELD = "quality.blocked";

/** A restart or a short loss of the connection is no incident. */
const LAG_SECONDS = { retrying: 60, following: 5 * 60, paused: 60 * 60 };

type Finding = Pick<Incident, "severity" | "reason">;

/** `pending` neither opens an alert nor ends one. */
type Verdict = Finding | "pending" | undefined;

function judgeSource(
  { state, problem, lagSeconds, origin, cron }: Source,
  isHeld: boolean,
): Verdict {
  const lag = lagSeconds ?? 0;
  if (state === "loading" || (state === "retrying" && lag < LAG_SECONDS.retrying)) return "pending";
  // A stream whose reload was given up stands still, though.
  const isStopped = isStream(origin) && state === "failed" && !isHeld;
  if (problem?.code === HELD && !isStopped) return undefined;
  // The failures of a scheduled load are its task's.
  if (problem) return cron === null ? { severity: "broken", reason: problem } : undefined;
  const isBehind =
    isStream(origin) && lag > (state === "following" ? LAG_SECONDS.following : LAG_SECONDS.paused);
  return isBehind
    ? {
        severity: "warning",
        reason: notice("alert.lagging", { minutes: Math.floor(lag / 60), state }),
      }
    : undefined;
}

function judgeTask({ state, reason, isLate }: Task, isHeld: boolean): Verdict {
  if (reason?.code === HELD && isHeld) return undefined;
  // So has a delivery's run that is held for its size.
  if (reason?.code === "delivery.held") return undefined;
  if (state === "failed") return reason ? { severity: "broken", reason } : "pending";
  return isLate
    ? {
        severity: "warning",
        reason: notice("alert.late", {
          reason: reason?.message ?? "",
          input: reason?.params.input ?? "",
        }),
      }
    : undefined;
}

/** A compaction serves many tags. Its alert is shown on the one that has the most layers, and so suffers most. */
async function judgeCompaction({ db, catalog }: Stores): Promise<Incident[]> {
  const failed = (await findUnsuccessful(db)).find(({ state }) => state === "failed");
  if (!failed) return [];
  const { tags, identifierTypes } = await catalog.read();
  const owners = [
    ...tags.map(({ id, name, layers }) => ({ subject: nodeId("tag", id), name, layers })),
    ...identifierTypes.map(({ key, name, layers }) => ({
      subject: nodeId("identifier", key),
      name,
      layers,
    })),
  ];
  const { subject = "", name = "" } = maxBy(owners, ({ layers }) => layers.length) ?? {};
  const reason = notice("alert.compactionFailed", {
    reason: (failed.error as Notice | null)?.message ?? "",
  });
  return [{ key: "compaction", subject, name, severity: "warning", reason }];
}

export async function watchForIncidents(stores: Stores, now = new Date()): Promise<void> {
  const { db } = stores;
  const isHeld = async (subject: string): Promise<boolean> =>
    (await db.qualityHold.count({ where: { subjects: { has: subject } } })) > 0;
  // A batch source is also a task, and its trouble is still one incident.
  const verdicts = new Map<string, Omit<Incident, keyof Finding> & { verdict: Verdict }>();
  function judge(subject: string, name: string, verdict: Verdict): void {
    const key = PREFIX + subject;
    if (verdict && typeof verdicts.get(key)?.verdict !== "object")
      verdicts.set(key, { key, subject, name, verdict });
  }
  for (const row of await db.source.findMany()) {
    const subject = nodeId("source", row.id);
    const source = await describeSource(db, row, now);
    const drift = driftOf(source);
    judge(subject, row.name, judgeSource(source, await isHeld(subject)));
    judge(subject, row.name, drift && { severity: "broken", reason: drift });
    const failing = await findFailingComparison(db, row);
    judge(subject, row.name, failing && { severity: "warning", reason: failing });
  }
  for (const task of await describeAllTasks(stores, now))
    judge(task.id, task.name, judgeTask(task, await isHeld(task.id)));
  const others = [
    ...(await findMetricIncidents(stores, now)),
    ...(await findSyncIncidents(stores)),
    ...(await judgeCompaction(stores)),
  ];
  for (const { key, subject, name, ...verdict } of others) {
    verdicts.set(PREFIX + key, { key: PREFIX + key, subject, name, verdict });
  }

  await db.$transaction(async (transaction) => {
    for (const { verdict, ...about } of verdicts.values()) {
      if (typeof verdict === "object") await openAlert(transaction, { ...about, ...verdict });
    }
    const over = await transaction.alert.findMany({
      where: { openKey: { startsWith: PREFIX, notIn: [...verdicts.keys()] } },
    });
    await resolveAlerts(
      transaction,
      over.flatMap(({ openKey }) => openKey ?? []),
    );
    await transaction.alert.deleteMany({
      where: { resolvedAt: { lt: new Date(now.getTime() - KEPT_DAYS * 86_400_000) } },
    });
  });
}
