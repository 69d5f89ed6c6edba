// One run of a sync. It goes by the state of things and not by what has happened, so a failure, a kill and an
// opt-out are all made good in the same way.

import { z } from "zod";
import { isPaused } from "#kernel/catalog/paused";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { waitForJob } from "#kernel/jobs/wait";
import { CorralError } from "#shared/errors";
import { type NoticeCode, notice } from "#shared/notices";
import { doubtAll } from "../links/holdings";
import { concludeRun } from "./conclude";
import { sendFiles } from "./files/send";
import { enterAnswers } from "./rows/answered";
import { enterPlan, giveUpRemovals } from "./rows/enter";
import type { Retries } from "./rows/plan";
import { sendRows } from "./rows/send";
import { readFailures } from "./state/failures";
import { findGoal, type Goal } from "./state/goal";
import { Pace, Superseded } from "./state/pace";
import { loadSync, type OpenSync, openSync, type SyncRow, updateOwn } from "./state/record";

const inputSchema = z.object({
  id: z.string(),
  /** The delivery's job, whose package is to be sent. */
  after: z.string().optional(),
  retriesRejected: z.boolean().optional(),
  /** So that the job is hidden along with a restricted tag. */
  builtOn: z.array(z.string()),
});
export type SendInput = z.infer<typeof inputSchema>;

/** The sync is free meanwhile, so that opt-outs do not wait for a slow delivery. */
async function awaitDelivery(context: JobContext, deliveryJobId: string): Promise<void> {
  const { stores, signal, jobId } = context;
  context.progress(0, notice("sync.waitingForDelivery"));
  const { state, error } = await waitForJob(stores, deliveryJobId, { signal });
  signal.throwIfAborted();
  if (state === "succeeded") return;
  // The failure is the delivery's, and is shown there.
  await stores.db.syncRun.deleteMany({ where: { jobId, plans: { none: {} } } });
  throw new CorralError((error?.code ?? "job.interrupted") as NoticeCode, error?.params);
}

/** Returns once this is the one job that may change the sync's holdings. */
async function takeTurn(context: JobContext, id: string): Promise<void> {
  const { stores, signal, jobId } = context;
  const { db } = stores;
  for (;;) {
    const { jobId: holder } = await loadSync(db, id);
    if (holder !== null && holder !== jobId) {
      if ((await db.job.count({ where: { id: holder, state: "running" } })) > 0) {
        context.progress(0, notice("sync.waitingForRun"));
        await waitForJob(stores, holder, { signal, timeoutMs: 1000 });
        signal.throwIfAborted();
        continue;
      }
    }
    const { count } = await db.sync.updateMany({ where: { id, jobId: holder }, data: { jobId } });
    if (count === 0) continue;
    const run = { jobId, syncId: id, cause: "request" };
    await db.syncRun.createMany({ data: run, skipDuplicates: true });
    return;
  }
}

/** Brings the holdings up to date with what earlier runs have left, and with what was asked for meanwhile. */
async function catchUp(context: JobContext, id: string): Promise<SyncRow> {
  const { db } = context.stores;
  const loadOwn = async (): Promise<SyncRow> => {
    const sync = await loadSync(db, id);
    if (sync.jobId !== context.jobId) throw new CorralError("job.interrupted");
    return sync;
  };
  for (const [state, enter] of [
    ["sending", enterPlan],
    ["answered", enterAnswers],
  ] as const) {
    for (const plan of await db.syncPlan.findMany({ where: { syncId: id, state } }))
      await enter(context, await loadOwn(), plan);
  }
  for (;;) {
    const sync = await loadOwn();
    if (sync.wantsToGiveUp) await giveUpRemovals(context, sync);
    else if (sync.wantsResend) {
      await db.$transaction(async (transaction) => {
        const afresh = { members: 0, rejectionsId: null, renewedAt: new Date() };
        await updateOwn(transaction, sync, { ...afresh, wantsResend: false });
        await doubtAll(transaction, id);
      });
    } else return sync;
  }
}

/** An erasure takes its packages away until it has built them again. */
async function awaitGoal({ stores, signal }: JobContext, sync: SyncRow): Promise<Goal> {
  const erasing = await stores.db.job.findFirst({ where: { kind: "erase", state: "running" } });
  const goal = await findGoal(stores, sync).catch(async (error: unknown) => {
    if (!erasing || (error as CorralError).code !== "link.rebuilding") throw error;
    await waitForJob(stores, erasing.id, { signal });
    return findGoal(stores, sync);
  });
  if (!goal) throw new CorralError("sync.noPackage");
  return goal;
}

/** A try may make it and then lose the answer, so one of that name is looked for first. */
async function makeRemote(
  { stores: { db } }: JobContext,
  sync: SyncRow,
  { platform: { remotes }, target }: OpenSync,
  pace: Pace,
): Promise<void> {
  const { name } = target.remote;
  let { hasAskedRemote } = sync;
  const remote = await pace.call(async () => {
    if (!remotes) return { id: name, name };
    const namesake = (await remotes.list(target)).find((own) => own.name === name);
    if (namesake && hasAskedRemote) return namesake;
    if (namesake)
      throw new CorralError("sync.remoteExists", {
        name: sync.destination.name,
        remote: name,
        id: namesake.id,
      });
    hasAskedRemote = true;
    await updateOwn(db, sync, { hasAskedRemote });
    return remotes.create(target, name);
  });
  await updateOwn(db, sync, { remote });
}

/** Returns the sync and the goal that it has reached, or nothing if it has to look again. */
async function sendOnce(
  context: JobContext,
  id: string,
  nextRetries: () => Retries,
  onlyRemoves = false,
): Promise<{ sync: SyncRow; goal: Goal } | undefined> {
  const { stores, signal } = context;
  if (await isPaused(stores)) throw new CorralError("workspace.paused");
  const sync = await catchUp(context, id);
  const startedAt = performance.now();
  const goal = await awaitGoal(context, sync);
  const destination = await openSync(stores, sync, signal);
  const { sending } = destination.platform;
  const pace = new Pace(context, sync, goal, startedAt);
  try {
    if (destination.target.remote.id === "") {
      await makeRemote(context, sync, destination, pace);
      return undefined;
    }
    const order = { sync, destination, goal, pace };
    await (sending.kind === "files"
      ? sendFiles(context, { ...order, sending })
      : sendRows(context, {
          ...order,
          sending,
          retries: nextRetries(),
          onlyRemoves: onlyRemoves || sync.isPaused,
        }));
    return { sync, goal };
  } catch (error) {
    return error instanceof Superseded ? undefined : destination.explain(error);
  }
}

export const sendJob = defineJob({
  kind: "send",
  lane: "send",
  scope: "packages:write",
  input: inputSchema,
  async run(context, { id, after, retriesRejected }) {
    if (after !== undefined) await awaitDelivery(context, after);
    await takeTurn(context, id);
    const { db } = context.stores;
    const { cause } = await db.syncRun.findUniqueOrThrow({
      where: { jobId: context.jobId },
    });
    // Each rejected row gets at most one more try in a run, however often that plans.
    let hasPlanned = false;
    function nextRetries(): Retries {
      if (hasPlanned) return "none";
      hasPlanned = true;
      if (retriesRejected) return "all";
      return cause === "optOut" || cause === "followUp" ? "removals" : "passing";
    }
    // A transaction that fails at its additions takes back its removals too, so those now go by themselves.
    const { error } = await readFailures(db, await loadSync(db, id));
    if (error?.code === "sync.refusesAll") await sendOnce(context, id, () => "none", true);
    for (;;) {
      const reached = await sendOnce(context, id, nextRetries);
      if (reached) return concludeRun(context, reached.sync, reached.goal);
    }
  },
});
