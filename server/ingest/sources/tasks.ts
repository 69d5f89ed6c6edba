import type { Stores } from "#kernel/stores";
import type { TaskEntry } from "#kernel/tasks/entry";
import type { RunWindow } from "#kernel/tasks/windows";
import { isCorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { isStream, isWindowed, type SourceOrigin } from "#shared/origins";
import { nodeId } from "#shared/tasks";
import { placeholdersOf } from "../connectors/placeholders";
import { openTable } from "../connectors/warehouse-table";
import { definitionOf, isLoading } from "../source-records/read";
import { enqueueLoad } from "./job";
import { findReadyRows } from "./load-warehouse";
import { requireReady } from "./origins/ready";

/** A check that itself fails is waited for too, and says why. */
async function askIfReady(
  stores: Stores,
  origin: SourceOrigin,
  window: RunWindow,
): Promise<Notice | undefined> {
  if (isStream(origin) || !origin.ready) return undefined;
  const placeholders = placeholdersOf(window, (await stores.catalog.read()).workspace.timeZone);
  try {
    if (origin.type !== "warehouse") await requireReady(stores, origin.ready, placeholders);
    else await findReadyRows(stores, await openTable(stores, origin), origin, placeholders);
    return undefined;
  } catch (error) {
    if (!isCorralError(error)) throw error;
    return error.notice;
  }
}

/** The loads of batch sources. */
export async function sourceTasks(stores: Stores): Promise<TaskEntry[]> {
  const rows = await stores.db.source.findMany({ orderBy: { foldedName: "asc" } });
  return rows.flatMap((source): TaskEntry[] => {
    const { origin, mapping, cron, name } = definitionOf(source);
    if (isStream(origin)) return [];
    return [
      {
        id: nodeId("source", source.id),
        kind: "source",
        name,
        cron,
        paused: source.paused,
        scheduledAt: source.updatedAt,
        succeededAt: source.loadedAt,
        windows: !isWindowed(origin) ? "latest" : mapping.type === "events" ? "each" : "inOrder",
        prepare: async (window) =>
          (await isLoading(stores.db, source))
            ? notice("task.stillRunning")
            : askIfReady(stores, origin, window),
        enqueue: (transaction, actor, window) =>
          enqueueLoad(transaction, actor, source.id, { window }),
      },
    ];
  });
}
