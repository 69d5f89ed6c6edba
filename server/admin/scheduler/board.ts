// All tasks and their unsettled runs at one moment, and from those what any node has to wait for.

import { definitionOf } from "../../ingest/source-records/read";
import type { Catalog } from "../../kernel/catalog/catalog";
import type { Stores } from "../../kernel/stores";
import { nextMoment } from "../../kernel/tasks/cron";
import type { TaskEntry } from "../../kernel/tasks/entry";
import { lastWindow } from "../../kernel/tasks/windows";
import type { LineageGraph } from "../../library/lineage/graph";
import { loadGraph } from "../../library/lineage/load";
import type {
  Source as SourceRow,
  Task as TaskRow,
  TaskRun,
} from "../../platform/db/generated/client";
import { type Notice, notice } from "../../shared/notices";
import { isStream } from "../../shared/origins";
import { nodeId } from "../../shared/tasks";
import { listEntries } from "./registry";

export interface BoardTask {
  readonly entry: TaskEntry;
  /** Its moments up to then have been turned into runs. */
  readonly lastDueAt: Date;
  /** Waiting or running, oldest window first. */
  readonly open: readonly TaskRun[];
  /** The last run that failed, unless a later one has made up for it. */
  readonly failed: TaskRun | undefined;
  /** The first such run. */
  readonly firstFailed: TaskRun | undefined;
}

/** The later moment that a late run waits for. It is fixed once, or slow inputs would be chased for ever. */
interface Goal {
  readonly dueAt: number;
  readonly end: Date;
  reachedAt?: number;
}

/** A run that has not started this long after its goal was reached is given a new one. */
const GOAL_KEPT_MS = 10 * 60_000;
const goalsByWorkspace = new WeakMap<Stores["db"], Map<string, Goal>>();

export const OPEN_STATES = ["waiting", "running"];

export class Board {
  private graph: Promise<LineageGraph> | undefined;

  constructor(
    private readonly stores: Stores,
    readonly catalog: Catalog,
    readonly tasks: ReadonlyMap<string, BoardTask>,
    private readonly streams: ReadonlyMap<string, SourceRow>,
    private readonly now: Date,
  ) {}

  nextAt({ entry, lastDueAt }: BoardTask): Date | null {
    return entry.cron === null
      ? null
      : nextMoment(entry.cron, this.catalog.workspace.timeZone, lastDueAt);
  }

  /**
   * Why the node's run that is due at `dueAt` has to wait, if it does. With a `cron`, the run also
   * makes up for the moments that have come since, and so needs its inputs up to the newest of them.
   */
  async waitFor(id: string, dueAt: Date, cron: string | null): Promise<Notice | undefined> {
    const reason = await this.findGap(id, dueAt);
    if (reason || cron === null) return reason;

    const goals = goalsByWorkspace.get(this.stores.db) ?? new Map<string, Goal>();
    goalsByWorkspace.set(this.stores.db, goals);
    const now = this.now.getTime();
    let goal = goals.get(id);
    if (goal?.dueAt !== dueAt.getTime() || now - (goal.reachedAt ?? now) > GOAL_KEPT_MS) {
      const { end } = lastWindow(cron, this.catalog.workspace.timeZone, this.now);
      if (end <= dueAt) return undefined;
      goal = { dueAt: dueAt.getTime(), end };
      goals.set(id, goal);
    }
    const later = await this.findGap(id, goal.end);
    if (!later) goal.reachedAt ??= now;
    return later;
  }

  /** One run of a `latest` task stands for every moment since its last success, not only for its own. */
  private dueSince({ entry }: BoardTask, run: TaskRun): Date {
    const { cron, windows, succeededAt, scheduledAt } = entry;
    const first =
      windows === "latest" && cron !== null
        ? nextMoment(cron, this.catalog.workspace.timeZone, succeededAt ?? scheduledAt)
        : null;
    return first && first < run.end ? first : run.end;
  }

  /** Why the node's inputs are not yet complete up to `end`, if they are not. */
  private async findGap(id: string, end: Date): Promise<Notice | undefined> {
    if (this.tasks.size + this.streams.size === 0) return undefined;
    this.graph ??= loadGraph(this.stores.db, this.catalog);
    for (const { id: input, name } of (await this.graph).ancestorsOf(id)) {
      const stream = this.streams.get(input);
      if (stream && (stream.watermark ?? new Date(0)) < end)
        return notice("task.waitsForSource", { name });
      const task = this.tasks.get(input);
      if (!task) continue;
      const due = [this.nextAt(task), ...task.open.map((run) => this.dueSince(task, run))];
      if (due.some((moment) => moment && moment <= end))
        return notice("task.waitsForTask", { name });
      if (task.firstFailed && this.dueSince(task, task.firstFailed) <= end)
        return notice("task.inputFailed", { name });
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
    const failures = runs.filter((run) => run.state === "failed" && !isMadeUpFor(run));
    return [
      entry.id,
      {
        entry,
        lastDueAt: lastDueOf(entry, row),
        open,
        failed: failures.at(-1),
        firstFailed: failures[0],
      },
    ];
  });
  const streams = (await db.source.findMany())
    .filter((source) => isStream(definitionOf(source).origin))
    .map((source) => [nodeId("source", source.id), source] as const);
  return new Board(stores, await stores.catalog.read(), new Map(tasks), new Map(streams), now);
}
