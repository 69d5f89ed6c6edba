import type { CatalogAudience } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import type { TaskEntry } from "#kernel/tasks/entry";
import { stampOfAudience } from "#library/audiences/state";
import { takeSnapshotJob } from "./job";
import { type Runnable, type Scheduled, toTaskEntries } from "./runs";

export function runnableAudience(audience: CatalogAudience): Runnable {
  return {
    owner: { audienceId: audience.id },
    name: audience.name,
    audience,
    job: takeSnapshotJob,
  };
}

export async function audienceTasks(stores: Stores, now: Date): Promise<TaskEntry[]> {
  const catalog = await stores.catalog.read();
  const rows = await stores.db.schedule.findMany({
    where: { audienceId: { not: null }, OR: [{ cron: { not: null } }, { onChange: true }] },
    orderBy: { createdAt: "asc" },
  });
  const scheduled = rows.flatMap((row): Scheduled[] => {
    const audience = catalog.findAudience(row.audienceId ?? "");
    if (!audience || audience.archived) return [];
    const readStamp = async (): Promise<string> => stampOfAudience(catalog, audience, now);
    return [{ ...runnableAudience(audience), row, readStamp }];
  });
  return toTaskEntries(stores.db, catalog, scheduled, now);
}
