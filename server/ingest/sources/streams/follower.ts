// Follows one stream: stores what arrives, tells the origin so, and publishes at its own pace.
import { setTimeout as sleep } from "node:timers/promises";
import { keepAllocation, retireAllocation, withAllocation } from "#kernel/allocations/draft";
import { changeCatalog } from "#kernel/catalog/change";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import type { Prisma, Source as SourceRow } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError, isRefusal } from "#shared/errors";
import type { Notice } from "#shared/notices";
import type { Problem, RemoteDefinition } from "../../source-records/read";
import { recordRejections, rejectionsOf } from "../../source-records/record";
import { compactCopy, needsCompaction } from "../copies/upkeep";
import type { CopyWriter } from "../copies/writer";
import type { Batch, Stream } from "../origins/stream";
import { findAdded } from "../publish/events";
import { publishCopy } from "../publish/publish";

const IDLE_MS = 300;
const IDLE_STORE_MS = 1000;
const RATE_MS = 60_000;
const PAUSE_MS = { least: 500, heldWithChanges: 5000, held: 60_000 };

/** A replaced generation of events is scanned for an hour more, so only so many rows may be left in that time. */
function generationPauseMs(rows: number): number {
  return (3_600_000 * rows) / Math.max(2_000_000, 20 * rows);
}

export class Follower {
  /** All that the origin had by then is in the copy. */
  private receivedUpTo: Date | undefined;
  private publishAt = 0;
  private regenerateAt = 0;
  private storedAt = 0;
  private held: { turn: number; at: number } | undefined;
  private isBetweenTransactions = true;
  private readonly counts = [{ at: Date.now(), changes: 0 }];

  /** `source.follower` is the token that it writes under. */
  constructor(
    private readonly stores: Stores,
    private source: SourceRow,
    private readonly definition: RemoteDefinition,
    private readonly writer: CopyWriter,
    private readonly signal: AbortSignal,
  ) {}

  /** Returns only with a reason to pause. */
  async follow(stream: Stream): Promise<Notice> {
    for (;;) {
      this.signal.throwIfAborted();
      const batch = await stream.take();
      await this.writer.apply(batch.steps);
      if (batch.position) await this.store(stream, batch);
      else if (batch.steps.length > 0) this.isBetweenTransactions = false;
      if (batch.pause || this.isDue()) await this.publish();
      if (batch.pause) return batch.pause;
      if (this.isBetweenTransactions && needsCompaction(this.writer.copy)) await this.compact();
      // Changes gather meanwhile, since each write is a new part in the engine.
      if (batch.steps.length < 1000) await sleep(IDLE_MS, undefined, { signal: this.signal });
    }
  }

  /** Fails once someone else has the source, or has paused, changed or removed it. */
  private async update(db: Transaction, data: Prisma.SourceUpdateManyMutationInput): Promise<void> {
    const { id, follower } = this.source;
    const [updated] = await db.source.updateManyAndReturn({ where: { id, follower }, data });
    if (!updated) throw new CorralError("source.superseded");
    this.source = updated;
  }

  private measureRate(): number {
    const { counts } = this;
    const now = { at: Date.now(), changes: this.writer.changes };
    counts.push(now);
    while ((counts[1]?.at ?? now.at) < now.at - RATE_MS) counts.shift();
    const [first = now] = counts;
    return (1000 * (now.changes - first.changes)) / Math.max(1000, now.at - first.at);
  }

  private async store(
    stream: Stream,
    { position, watermark, rejections = [], pause }: Batch,
  ): Promise<void> {
    const { writer } = this;
    const before = writer.copy;
    const copy = await writer.finishTurn();
    this.isBetweenTransactions = true;
    if (watermark !== undefined) this.receivedUpTo = new Date(watermark);
    const isIdle = copy === before && rejections.length === 0 && !pause;
    if (!position || (isIdle && Date.now() < this.storedAt + IDLE_STORE_MS)) return;

    const changes = writer.changes - (this.counts.at(-1)?.changes ?? 0);
    const isPublished = copy.received === copy.published;
    await this.stores.db.$transaction(async (transaction) => {
      await this.update(transaction, {
        copy,
        position,
        lastTurn: writer.turn,
        rate: this.measureRate(),
        changes: { increment: changes },
        rejected: { increment: rejections.length },
        ...(isPublished &&
          this.receivedUpTo && { watermark: this.receivedUpTo, problem: toJson(null) }),
      });
      await recordRejections(transaction, this.source.id, rejections);
    });
    this.storedAt = Date.now();
    stream.acknowledge(position);
  }

  private isDue(): boolean {
    const { held, writer } = this;
    const heldFor = held?.turn === writer.copy.received ? PAUSE_MS.held : PAUSE_MS.heldWithChanges;
    return Date.now() >= (held ? held.at + heldFor : this.publishAt);
  }

  private async mustWaitForGeneration(): Promise<boolean> {
    const { mapping } = this.definition;
    if (mapping.type !== "events" || Date.now() >= this.regenerateAt) return false;
    return !(await findAdded(this.stores, this.writer.copy, mapping, this.signal));
  }

  /** The follower then waits for as long as publishing took, which leaves the engine half its time at least. */
  private async publish(): Promise<void> {
    const { stores, writer, definition, signal, source } = this;
    const { copy } = writer;
    if (copy.received === copy.published) return;
    if (await this.mustWaitForGeneration()) {
      this.publishAt = this.regenerateAt;
      return;
    }
    const startedAt = Date.now();
    let published = { ...copy, published: copy.received };

    try {
      const { rows } = await publishCopy(unattended(stores, signal), {
        source,
        definition,
        copy,
        isWhole: false,
        isContinuous: true,
        commit: async (transaction, outcome) => {
          published = { ...published, links: outcome.links };
          await this.update(transaction, {
            ...outcome.data,
            copy: published,
            watermark: this.receivedUpTo,
            loadedAt: new Date(),
            problem: toJson(null),
            rejected: { increment: outcome.rejected },
          });
          await recordRejections(transaction, source.id, rejectionsOf(outcome));
        },
      });
      writer.copy = published;
      this.held = undefined;
      if (this.source.generation !== source.generation)
        this.regenerateAt = Date.now() + generationPauseMs(rows);
    } catch (error) {
      if (!isRefusal(error) || signal.aborted) throw error;
      // A later change may mend what is wrong, so they are still taken in.
      const problem: Problem = { state: "held", reason: error.notice };
      await this.update(stores.db, { problem: toJson(problem) });
      this.held = { turn: copy.received, at: Date.now() };
    }
    this.publishAt = Date.now() + Math.max(PAUSE_MS.least, Date.now() - startedAt);
  }

  private compact(): Promise<void> {
    const { stores, writer, signal } = this;
    return withAllocation(stores, "copy", async (allocation) => {
      const { erasures } = await stores.db.workspace.findFirstOrThrow();
      const copy = await compactCopy(stores, writer.copy, allocation, signal);
      const isKept = await changeCatalog(stores, async (transaction) => {
        // A purge may have passed over the old table while the erased were copied from it.
        if ((await transaction.workspace.count({ where: { erasures } })) === 0) return false;
        await this.update(transaction, { copy });
        await keepAllocation(transaction, allocation, 0);
        await retireAllocation(transaction, writer.copy.version);
        return true;
      });
      if (isKept) writer.copy = copy;
    });
  }
}
