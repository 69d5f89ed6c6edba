import { setTimeout as sleep } from "node:timers/promises";
import { advanceTasks } from "#admin/scheduler/tick";
import type { Stores } from "#kernel/stores";

const PAUSE_MS = 50;

/**
 * A look by the scheduler once the engine is free. A run makes way for background work, such as reading a new layer
 * into memory, and under a test's fixed clock it would otherwise start at some later look.
 */
export async function advanceWhenFree(stores: Stores, now?: Date): Promise<string[]> {
  const started = await advanceTasks(stores, now);
  // A test of making way keeps the canvas busy for good.
  if (stores.memory.editedAt === Number.POSITIVE_INFINITY) return started;
  const yielding = { state: "waiting", reason: { path: ["code"], equals: "task.engineBusy" } };
  if ((await stores.db.taskRun.count({ where: yielding })) === 0) return started;
  await sleep(PAUSE_MS);
  return [...started, ...(await advanceWhenFree(stores, now))];
}
