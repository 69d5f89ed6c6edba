// The ways in which tests send audiences, and let Corral catch up without waiting for its clocks.
import { onTestFinished } from "vitest";
import { PLATFORMS } from "#activation/platforms/registry";
import { advanceSyncs } from "#activation/syncs/advance";
import { followUpSyncs } from "#activation/syncs/follow-up";
import { waitForJob } from "#kernel/jobs/wait";
import type { Stores } from "#kernel/stores";
import type { SendResult } from "#shared/syncs";
import { optOutsOf } from "./opt-outs";
import type { Receiver } from "./receivers/receiver";
import type { TestServer } from "./server";
import { resultOf } from "./stores";

const MOST_ROUNDS = 20;
let looks = 0;

/** A moment after every rest, and far enough from the last one for opt-outs to be looked for again. */
export function later() {
  return new Date(Date.now() + (10 + 10 * (looks++ % 4)) * 60_000);
}

/** Starts the runs that are due, and waits for all that are under way. Returns those jobs. */
export async function runDueSyncs(stores: Stores, now = later()) {
  const since = new Date();
  await advanceSyncs(stores, { now });
  const jobs = await stores.db.job.findMany({
    where: { kind: "send", OR: [{ finishedAt: null }, { createdAt: { gte: since } }] },
  });
  return Promise.all(jobs.map(({ id }) => waitForJob(stores, id)));
}

/** Lets the platforms do what they left for later, and asks them about it. */
export async function processAll(stores: Stores, receivers: readonly Receiver[]) {
  for (const receiver of receivers) receiver.process();
  await stores.db.syncPlan.updateMany({
    where: { state: "waiting" },
    data: { dueAt: new Date(0) },
  });
  await followUpSyncs(stores, { now: later() });
}

/** Goes on until no sync has anything left to do. */
export async function settleSyncs(stores: Stores, receivers: readonly Receiver[] = []) {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    await processAll(stores, receivers);
    const jobs = await runDueSyncs(stores);
    if (jobs.length === 0 && (await stores.db.syncPlan.count()) === 0) return;
    if (round === MOST_ROUNDS - 1) throw new Error(`Still busy: ${JSON.stringify(jobs)}`);
  }
}

export function syncsOf(server: TestServer) {
  const { stores, trpc: api } = server;
  return {
    ...optOutsOf(server),
    addDestination: (
      name: string,
      { settings }: Pick<Receiver, "settings">,
      needsApproval = false,
    ) => api.destinations.create.mutate({ name, settings, needsApproval }),
    async send(audience: string, destination: string, choices: object = {}) {
      const started = await api.syncs.send.mutate({ audience, destination, ...choices });
      return { ...started, ...(await resultOf<SendResult>(stores, started)) };
    },
    /** Saves the audience as these users, by their `name` tag. */
    choose: (name: string, ids: readonly string[]) =>
      api.audiences.save.mutate({
        name,
        rule: { version: 1, root: { type: "tag", tag: "name", in: [...ids] } },
      }),
  };
}

/** For the rest of the test, so that a few dozen users make several batches. */
export function useSmallBatches() {
  for (const { sending } of PLATFORMS) {
    if (sending.kind !== "rows") continue;
    const { batchSize } = sending;
    Object.assign(sending, { batchSize: 7 });
    onTestFinished(() => void Object.assign(sending, { batchSize }));
  }
}
