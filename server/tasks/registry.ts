import { behaviourTasks } from "../behaviours/schedule";
import { metricTasks } from "../metrics/tasks";
import { qualityTasks } from "../quality/job";
import { sourceTasks } from "../sources/tasks";
import type { Stores } from "../stores";
import type { TaskEntry } from "./entry";

const PROVIDERS: readonly ((stores: Stores, now: Date) => Promise<TaskEntry[]>)[] = [
  sourceTasks,
  behaviourTasks,
  qualityTasks,
  metricTasks,
];

export async function listEntries(stores: Stores, now: Date): Promise<TaskEntry[]> {
  return (await Promise.all(PROVIDERS.map((provider) => provider(stores, now)))).flat();
}
