// All tasks at one moment, and from those what a run has to wait for.

import { partition, sortBy } from "es-toolkit";
import { definitionOf } from "#ingest/source-records/read";
import type { Catalog } from "#kernel/catalog/catalog";
import type { Stores } from "#kernel/stores";
import { nextMoment } from "#kernel/tasks/cron";
import { isRunning, loadTaskStates, nextDueAt, type TaskState } from "#kernel/tasks/state";
import { lastWindow } from "#kernel/tasks/windows";
import type { GraphNode, LineageGraph } from "#library/lineage/graph";
import { loadGraph } from "#library/lineage/load";
import type { Source as SourceRow, TaskRun } from "#platform/db/generated/client";
import { type Notice, notice } from "#shared/notices";
import { isStream } from "#shared/origins";
import { nodeId } from "#shared/tasks";
import { waitForFollowers } from "./followers";
import { listEntries } from "./registry";

/** The later moment that a late run waits for. It is fixed once, or slow inputs would be chased for ever. */
interface Goal {
  readonly dueAt: number;
  readonly end: Date;
  reachedAt?: number;
}

/** A run that has not started this long after its goal was reached is given a new one. */
const GOAL_KEPT_MS = 10 * 60_000;
const goalsByWorkspace = new WeakMap<Stores["warehouse"], Map<string, Goal>>();

export class Board {
  readonly timeZone: string;
  private graph: Promise<LineageGraph> | undefined;

  constructor(
    private readonly stores: Stores,
    private readonly catalog: Catalog,
    readonly tasks: ReadonlyMap<string, TaskState>,
    private readonly streams: ReadonlyMap<string, SourceRow>,
    private readonly now: Date,
  ) {
    this.timeZone = catalog.workspace.timeZone;
  }

  /** Why the run has to wait, if it does. The reason has the `input` by ID too, so that it can be hidden with that. */
  async waitFor(task: TaskState, run: TaskRun): Promise<Notice | undefined> {
    const inputs = await this.inputsOf(task.entry.id);
    const reason = await this.waitForMoment(task, run, inputs);
    if (reason) return reason;
    const graph = await this.loadGraph();
    // A task has more ancestors than any that it is built on, so this puts the latter first.
    const followers = sortBy(
      inputs.flatMap(({ id }) => this.tasks.get(id) ?? []).filter(({ entry }) => entry.follows),
      [({ entry }) => graph.ancestorsOf(entry.id).length],
    );
    return waitForFollowers(run, followers, this.now);
  }

  private async waitForMoment(
    task: TaskState,
    run: TaskRun,
    inputs: readonly GraphNode[],
  ): Promise<Notice | undefined> {
    const { entry } = task;
    const delivery = this.findUnsettledDelivery(inputs);
    // A run on change or on request has its data already, unless it now stands for a moment of the schedule too.
    const isForMoment = run.cause === "schedule" || run.cause === "backfill" || this.isDue(task);
    if (delivery || !isForMoment) return delivery;
    const reason = this.findGap(inputs, run.end);
    if (reason || entry.windows !== "latest" || entry.cron === null) return reason;

    // The run also makes up for the moments that have come since, and so needs its inputs up to the newest.
    const goals = goalsByWorkspace.get(this.stores.warehouse) ?? new Map<string, Goal>();
    goalsByWorkspace.set(this.stores.warehouse, goals);
    const now = this.now.getTime();
    let goal = goals.get(entry.id);
    if (goal?.dueAt !== run.end.getTime() || now - (goal.reachedAt ?? now) > GOAL_KEPT_MS) {
      const { end } = lastWindow(entry.cron, this.timeZone, this.now);
      if (end <= run.end) return undefined;
      goal = { dueAt: run.end.getTime(), end };
      goals.set(entry.id, goal);
    }
    const later = this.findGap(inputs, goal.end);
    if (!later) goal.reachedAt ??= now;
    return later;
  }

  private loadGraph(): Promise<LineageGraph> {
    this.graph ??= loadGraph(this.stores.db, this.catalog);
    return this.graph;
  }

  /** The nodes whose data the task reads, at any remove. */
  private async inputsOf(id: string): Promise<GraphNode[]> {
    const graph = await this.loadGraph();
    // Two deliveries may each leave out the other's arms. Both cannot wait, so one that is held
    // goes first, and otherwise the older.
    const [held, free] = partition([...this.tasks.values()], ({ entry }) => entry.isHeld === true);
    const order = [...held, ...free].map(({ entry }) => entry.id);
    const comesLater = (input: string): boolean => {
      const task = this.tasks.get(input);
      if (!task || isRunning(task) || order.indexOf(input) < order.indexOf(id)) return false;
      return graph.ancestorsOf(input).some((ancestor) => ancestor.id === id);
    };
    // An audience is evaluated afresh wherever it is used, so nothing waits for its snapshots.
    return graph
      .ancestorsOf(id)
      .filter((input) => input.kind !== "audience" && !comesLater(input.id));
  }

  private isDue(task: TaskState): boolean {
    const nextAt = nextDueAt(task, this.timeZone);
    return nextAt !== null && nextAt <= this.now;
  }

  /** Arms have no windows: whoever reads them while their delivery is unsettled could take the same people. */
  private findUnsettledDelivery(inputs: readonly GraphNode[]): Notice | undefined {
    for (const { id, kind, name } of inputs) {
      const task = kind === "delivery" ? this.tasks.get(id) : undefined;
      if (!task) continue;
      if (isRunning(task) || task.open.length > 0 || this.isDue(task))
        return notice("task.waitsForTask", { name, input: id });
      if (task.entry.isHeld || task.failures.length > 0)
        return notice("task.inputFailed", { name, input: id });
    }
    return undefined;
  }

  /** One run of a `latest` task stands for every moment since its last success, not only for its own. */
  private dueSince({ entry }: TaskState, run: TaskRun): Date {
    const { cron, windows, succeededAt, scheduledAt } = entry;
    const first =
      windows === "latest" && cron !== null
        ? nextMoment(cron, this.timeZone, succeededAt ?? scheduledAt)
        : null;
    return first && first < run.end ? first : run.end;
  }

  /** Why the inputs are not yet complete up to `end`, if they are not. */
  private findGap(inputs: readonly GraphNode[], end: Date): Notice | undefined {
    for (const { id, name } of inputs) {
      const stream = this.streams.get(id);
      if (stream && (stream.watermark ?? new Date(0)) < end)
        return notice("task.waitsForSource", { name, input: id });
      const task = this.tasks.get(id);
      if (!task) continue;
      const due = [
        nextDueAt(task, this.timeZone),
        ...task.open.map((run) => this.dueSince(task, run)),
      ];
      if (due.some((moment) => moment && moment <= end))
        return notice("task.waitsForTask", { name, input: id });
      const [failed] = task.failures;
      if (failed && this.dueSince(task, failed) <= end)
        return notice("task.inputFailed", { name, input: id });
    }
    return undefined;
  }
}

export async function loadBoard(stores: Stores, now: Date): Promise<Board> {
  const { db } = stores;
  const states = await loadTaskStates(db, await listEntries(stores, now));
  const tasks = states.map((task) => [task.entry.id, task] as const);
  const streams = (await db.source.findMany())
    .filter((source) => isStream(definitionOf(source).origin))
    .map((source) => [nodeId("source", source.id), source] as const);
  return new Board(stores, await stores.catalog.read(), new Map(tasks), new Map(streams), now);
}
