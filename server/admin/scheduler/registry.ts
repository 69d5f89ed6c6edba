import { deliveryTasks } from "#activation/deliveries/tasks";
import { audienceTasks } from "#activation/snapshots/tasks";
import { behaviourTasks } from "#ingest/behaviours/schedule";
import { formulaTags } from "#ingest/formulas/refresh";
import { identityTasks } from "#ingest/identity/upkeep";
import { qualityTasks } from "#ingest/quality/job";
import { sourceTasks } from "#ingest/sources/tasks";
import { metricTags } from "#insight/metrics/tags/refresh";
import { metricTasks } from "#insight/metrics/tasks";
import type { Stores } from "#kernel/stores";
import type { TaskEntry } from "#kernel/tasks/entry";

const PROVIDERS: readonly ((stores: Stores, now: Date) => Promise<TaskEntry[]>)[] = [
  sourceTasks,
  identityTasks,
  behaviourTasks,
  formulaTags.tasks,
  metricTags.tasks,
  qualityTasks,
  metricTasks,
  audienceTasks,
  deliveryTasks,
];

export async function listEntries(stores: Stores, now: Date): Promise<TaskEntry[]> {
  return (await Promise.all(PROVIDERS.map((provider) => provider(stores, now)))).flat();
}
