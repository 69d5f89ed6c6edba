// Decides which parts are in memory, within a budget, and has the missing ones loaded.
import { sumBy } from "es-toolkit";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { StoredSet } from "#kernel/catalog/catalog";
import { log } from "#platform/runtime/log";
import type { StatementOptions } from "#platform/warehouse/shard";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { requireWhole } from "../rules/stored-sets";
import { Budget, type Entry, NoRoom, type Urgency } from "./budget";
import { Loading } from "./loading";
import type { Part } from "./parts";
import { Threads } from "./threads/threads";

/** Parts up to this size take about as long to read as a count by SQL does, so a request waits for them. */
const SMALL_PART_BYTES = 2 * 2 ** 20;
const AWAITED_BYTES = 32 * 2 ** 20;
/** What is set aside for the sets that will be asked about again. */
const RECENT_SHARE = 1 / 8;
const MOST_RECENT_BYTES = 2 ** 29;

/** Where parts are read from. */
export interface Source {
  readonly warehouse: Warehouse;
  readonly everyone: StoredSet;
  readonly options: StatementOptions;
}

/** Parts that stay in memory until the work on them ends. */
export interface Held {
  readonly threads: Threads;
  get(key: string): Pick<Entry, "id" | "kept"> | undefined;
}

/** Lists of parts that one statement can read: small ones of one kind, or one large one. */
function batchesOf(parts: readonly Part[]): Part[][] {
  const batches: Part[][] = [];
  const open = new Map<Part["load"], { parts: Part[]; bytes: number }>();
  for (const part of parts) {
    let batch = open.get(part.load);
    if (!batch || (batch.bytes + part.bytes > AWAITED_BYTES && !part.isAwaited)) {
      batch = { parts: [], bytes: 0 };
      open.set(part.load, batch);
      batches.push(batch.parts);
    }
    batch.parts.push(part);
    batch.bytes += part.bytes;
  }
  return batches;
}

export class Residence {
  private threads!: Threads;
  private budget!: Budget;
  private budgetBytes = 0;
  private stopping = new AbortController();
  /** What parts turned out to need, so that one which does not fit is not read again and again. */
  private readonly needs = new LRUCache<string, number>({ max: 100_000 });
  private readonly queued = new Set<string>();
  private readonly oneAtATime = pLimit(1);

  constructor(budgetBytes: number) {
    this.open(budgetBytes);
  }

  get usage(): { budgetBytes: number; usedBytes: number; isLoading: boolean } {
    const { capacity, used } = this.budget;
    return { budgetBytes: capacity, usedBytes: used, isLoading: this.queued.size > 0 };
  }

  has(key: string): boolean {
    return this.budget.isLoaded(key);
  }

  /**
   * Hands `work` those of the parts that are in memory or quick to load. The others are loaded in the background,
   * for later requests.
   */
  async using<Result>(
    parts: readonly Part[],
    source: Source,
    work: (held: Held) => Result | Promise<Result>,
  ): Promise<Result> {
    const { budget, threads } = this;
    const pinned = new Map<string, Entry>();
    const missing = new Map<string, Part>();
    for (const part of parts) {
      const entry = pinned.get(part.key) ?? budget.pin(part.key);
      if (entry) pinned.set(part.key, entry);
      else missing.set(part.key, part);
    }
    try {
      const loads = missing.size > 0 ? this.loadMissing([...missing.values()], source, pinned) : [];
      // Someone else's load may fail for reasons of their own, which only leaves the part missing.
      const shared = parts.flatMap((part) =>
        this.isQuick(part) ? (pinned.get(part.key)?.loading ?? []) : [],
      );
      if (loads.length + shared.length > 0) await Promise.all([...loads, ...shared]);
      const get = (key: string): Entry | undefined => {
        const entry = pinned.get(key);
        return entry?.isLoaded ? entry : undefined;
      };
      return await work({ threads, get });
    } finally {
      for (const entry of pinned.values()) budget.unpin(entry);
    }
  }

  /** Loads the parts in order, as far as there is room for them without evicting anything. */
  async preload(parts: readonly Part[], source: Source): Promise<void> {
    const { budget } = this;
    const missing = parts.filter((part) => !budget.has(part.key) && budget.fits(this.sizeOf(part)));
    const { signal } = this.stopping;
    const guesses = missing.map((part) => this.sizeOf(part));
    await this.loadLater(missing, source, "spare");
    // Sizes are guesses until a load has measured them, so a part that was left out may fit after all.
    const hasLearnt = missing.some((part, index) => this.sizeOf(part) !== guesses[index]);
    if (hasLearnt && !signal.aborted) await this.preload(missing, source);
  }

  /** Frees what is not among `keys` and has not been used for a while. */
  keepOnly(keys: ReadonlySet<string>, idleMs: number): void {
    this.budget.dropIdle((key) => !keys.has(key), idleMs);
  }

  /** Frees those of the parts that no work is using. */
  forget(keys: ReadonlySet<string>): void {
    this.budget.dropIdle((key) => keys.has(key), 0);
  }

  /** Empties the memory. Work that is under way keeps its parts until it ends. */
  async reset(budgetBytes = this.budgetBytes): Promise<void> {
    const { budget, threads } = this;
    this.stopLoading();
    this.open(budgetBytes);
    await budget.untilUnused();
    await threads.end(new Error("The memory was emptied"));
  }

  forgetRecent(): Promise<void> {
    return this.threads.forgetRecent();
  }

  /** Gives up what is being loaded in the background. */
  stopLoading(): void {
    this.stopping.abort();
    this.stopping = new AbortController();
  }

  private open(budgetBytes: number): void {
    const recentBytes = Math.floor(Math.min(budgetBytes * RECENT_SHARE, MOST_RECENT_BYTES));
    const threads = new Threads(recentBytes, (error) => {
      log.error({ err: error }, "A thread that holds tags in memory failed");
      if (this.threads === threads) void this.reset();
    });
    this.threads = threads;
    this.budgetBytes = budgetBytes;
    this.budget = new Budget(budgetBytes - recentBytes, (ids) => threads.drop(ids));
  }

  private sizeOf({ key, bytes }: Part): number {
    return this.needs.get(key) ?? bytes;
  }

  private isQuick(part: Part): boolean {
    return part.isAwaited || this.sizeOf(part) <= SMALL_PART_BYTES;
  }

  /** Returns the loads to wait for, whose entries it adds to `pinned`. */
  private loadMissing(parts: Part[], source: Source, pinned: Map<string, Entry>): Promise<void>[] {
    const optional = parts.filter((part) => !part.isAwaited && this.isQuick(part));
    const areFew = sumBy(optional, (part) => this.sizeOf(part)) <= AWAITED_BYTES;
    const isAwaited = (part: Part): boolean => part.isAwaited || (areFew && this.isQuick(part));
    const later = parts.filter((part) => !isAwaited(part));
    this.loadLater(later, source, "wanted").catch((error: unknown) =>
      log.warn({ err: error }, "A tag was not loaded into memory"),
    );
    return batchesOf(parts.filter(isAwaited)).map((batch) =>
      this.load(batch, source, "awaited", pinned),
    );
  }

  private async loadLater(parts: readonly Part[], source: Source, urgency: Urgency): Promise<void> {
    const { signal } = this.stopping;
    const unqueued = parts.filter(({ key }) => !this.queued.has(key));
    for (const { key } of unqueued) this.queued.add(key);
    try {
      for (const batch of batchesOf(unqueued)) {
        await this.oneAtATime(async () => {
          if (!signal.aborted) await this.load(batch, { ...source, options: { signal } }, urgency);
        });
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      for (const { key } of unqueued) this.queued.delete(key);
    }
  }

  /** A part is left out if there is no room for it, or if a thread has failed. */
  private async load(
    parts: readonly Part[],
    { warehouse, everyone, options }: Source,
    urgency: Urgency,
    pinned?: Map<string, Entry>,
  ): Promise<void> {
    const { budget, threads } = this;
    const admitted = parts.flatMap((part) => {
      const entry = budget.admit(part.key, this.sizeOf(part), urgency);
      if (entry && pinned) pinned.set(part.key, budget.pin(part.key) ?? entry);
      return entry ? { part, entry } : [];
    });
    const entries = admitted.map(({ entry }) => entry);
    if (!admitted[0]) return;
    const loading = new Loading(warehouse, options, threads, entries);
    try {
      await admitted[0].part.load(admitted.map(({ part }) => part.subject) as never[], loading);
      await loading.finish();
      // What is read here stays, so it must not come from a shard that has lost its data.
      if (!admitted[0].part.isGiven) await requireWhole(warehouse, everyone, options);
      for (const entry of entries) {
        this.needs.set(entry.key, entry.bytes);
        budget.settle(entry, true);
      }
    } catch (error) {
      loading.abandon();
      for (const entry of entries) budget.settle(entry, false);
      if (error instanceof NoRoom) this.needs.set(error.key, 2 * error.bytes);
      else if (!threads.hasEnded) throw error;
    }
  }
}
