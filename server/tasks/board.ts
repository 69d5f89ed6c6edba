// All tasks and their unsettled runs at one moment, and from those what any node has to wait for.
import type { Catalog } from "../catalog/catalog";
import type { Source as SourceRow, Task as TaskRow, TaskRun } from "../db/generated/client";
import { ancestorsOf, type Graph, loadGraph } from "../lineage/graph";
import { nextMoment } from "../schedules/cron";
import { type Notice, notice } from "../shared/notices";
import { isStream } from "../shared/origins";
import { nodeId } from "../shared/tasks";
import { definitionOf } from "../sources/read";
import type { Stores } from "../stores";
import type { TaskEntry } from "./entry";
import { listEntries } from "./registry";

export interface BoardTask {
  readonly entry: TaskEntry;
  /** Its moments up to then have been turned into runs. */
  readonly lastDueAt: Date;
  /** Waiting or running, oldest window first. */
  readonly open: readonly TaskRun[];
  /** The last run that failed, unless a later one has made up for it. */
  readonly failed: TaskRun | undefined;
}

export const OPEN_STATES = ["waiting", "running"];

export class Board {
  private graph: Promise<Graph> | undefined;

  constructor(
    private readonly stores: Stores,
    readonly catalog: Catalog,
    readonly tasks: ReadonlyMap<string, BoardTask>,
    private readonly streams: ReadonlyMap<string, SourceRow>,
  ) {}

  nextAt({ entry, lastDueAt }: BoardTask): Date | null {
    return entry.cron === null
      ? null
      : nextMoment(entry.cron, this.catalog.workspace.timeZone, lastDueAt);
  }

  /** Why the node's inputs are not yet complete up to `end`, if they are not. */
  async waitFor(id: string, end: Date): Promise<Notice | undefined> {
    if (this.tasks.size + this.streams.size === 0) return undefined;
    this.graph ??= loadGraph(this.stores.db, this.catalog);
    for (const { id: input, name } of ancestorsOf(await this.graph, id)) {
      const stream = this.streams.get(input);
      if (stream && (stream.watermark ?? new Date(0)) < end)
        return notice("task.waitsForSource", { name });
      const task = this.tasks.get(input);
      if (!task) continue;
      const due = [this.nextAt(task), ...task.open.map((run) => run.end)];
      if (due.some((moment) => moment && moment <= end))
        return notice("task.waitsForTask", { name });
      if (task.failed && task.failed.end <= end) return notice("task.inputFailed", { name });
    }
    return undefined;
  }
}

function lastDueOf(entry: TaskEntry, row: TaskRow | undefined): Date {
  // Windows go on from where the old schedule stopped, or the time between would never be read.
  const goesOn = row?.cron === entry.cron || (row?.cron && entry.windows !== "latest");
  return row && goesOn ? row.lastDueAt : entry.scheduledAt;
}

export async function loadBoard(stores: Stores, now: Date): Promise<Board> {
  const { db } = stores;
  const entries = await listEntries(stores, now);
  const rows = await db.task.findMany({
    include: {
      runs: { where: { isSettled: false }, orderBy: [{ end: "asc" }, { createdAt: "asc" }] },
    },
  });
  const tasks = entries.map((entry): [string, BoardTask] => {
    const row = rows.find(({ id }) => id === entry.id);
    const runs = row?.runs ?? [];
    const isMadeUpFor = ({ finishedAt }: TaskRun): boolean =>
      entry.windows === "latest" &&
      !!entry.succeededAt &&
      !!finishedAt &&
      entry.succeededAt > finishedAt;
    const open = runs.filter(({ state }) => OPEN_STATES.includes(state));
    const failed = runs.findLast((run) => run.state === "failed" && !isMadeUpFor(run));
    return [entry.id, { entry, lastDueAt: lastDueOf(entry, row), open, failed }];
  });
  const streams = (await db.source.findMany())
    .filter((source) => isStream(definitionOf(source).origin))
    .map((source) => [nodeId("source", source.id), source] as const);
  return new Board(stores, await stores.catalog.read(), new Map(tasks), new Map(streams));
}
