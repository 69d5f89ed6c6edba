import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { groupBy, range } from "es-toolkit";
import { packageRoot } from "#platform/config/package-root";
import { takeTurns } from "#platform/runtime/turns";
import type { Buckets, CodeRange } from "#platform/warehouse/buckets";
import type { Answer, Evaluation, Question, Questions } from "./messages";

const MOST_THREADS = 16;

interface Waiting {
  resolve(answer: never): void;
  reject(error: unknown): void;
}

/** A worker thread for each core, started when it is first needed. Bucket B belongs to thread `B % size`. */
export class Threads {
  readonly size = Math.min(availableParallelism(), MOST_THREADS);
  private readonly workers = new Map<number, Worker>();
  private readonly waiting = new Map<number, Waiting>();
  private lastId = 0;
  private endedBy: unknown;

  /** A thread that fails takes its data with it, so the others are ended too, and `onFailure` is called. */
  constructor(
    private readonly recentBytes: number,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  get hasEnded(): boolean {
    return this.endedBy !== undefined;
  }

  ask<Kind extends keyof Questions>(
    thread: number,
    kind: Kind,
    question: Question<Kind>,
    { signal, transfer }: { signal?: AbortSignal | undefined; transfer?: ArrayBuffer[] } = {},
  ): Promise<Answer<Kind>> {
    if (this.endedBy || signal?.aborted) return Promise.reject(this.endedBy ?? signal?.reason);
    const worker = this.workers.get(thread) ?? this.start(thread);
    const id = ++this.lastId;
    worker.postMessage({ id, kind, question }, transfer);
    const cancel = (): void => {
      worker.postMessage({ id, kind: "cancel" });
      this.waiting.get(id)?.reject(signal?.reason);
    };
    signal?.addEventListener("abort", cancel);
    return new Promise<Answer<Kind>>((resolve, reject) =>
      this.waiting.set(id, { resolve, reject }),
    ).finally(() => {
      this.waiting.delete(id);
      signal?.removeEventListener("abort", cancel);
    });
  }

  /** Asks every thread that has any of the codes about its own. Undefined if a thread fails, which leaves it to SQL. */
  async evaluate<Kind extends "count" | "members" | "tally">(
    kind: Kind,
    question: Pick<Evaluation, "sets"> & Omit<Question<Kind>, "buckets" | "shift">,
    { size, shift }: Buckets,
    codes: CodeRange,
    signal: AbortSignal | undefined,
  ): Promise<Answer<Kind>[] | undefined> {
    const all = range(Math.floor(codes.from / size), Math.ceil(codes.to / size));
    const shares = Object.entries(groupBy(all, (bucket) => bucket % this.size));
    const answers: Promise<Answer<Kind>>[] = [];
    const turns = takeTurns();
    for (const [thread, buckets] of shares) {
      // Each thread gets a copy, which for the largest rule takes a tenth of a second.
      if (turns.isOver()) await turns.next();
      const own: Evaluation = { ...question, buckets, shift };
      const answer = this.ask(Number(thread), kind, own as Question<Kind>, { signal });
      answer.catch(() => undefined);
      answers.push(answer);
    }
    try {
      return await Promise.all(answers);
    } catch (error) {
      if (this.hasEnded && !signal?.aborted) return undefined;
      throw error;
    }
  }

  drop(parts: readonly number[]): void {
    for (const thread of this.workers.keys()) {
      // It fails only if the threads have ended, and then the parts are gone.
      this.ask(thread, "drop", { parts }).catch(() => undefined);
    }
  }

  async forgetRecent(): Promise<void> {
    const started = [...this.workers.keys()];
    await Promise.all(started.map((thread) => this.ask(thread, "forgetRecent", undefined)));
  }

  /** The workers are asked to end, since terminating them would leave their native bitmaps allocated for good. */
  async end(reason: unknown): Promise<void> {
    this.endedBy ??= reason;
    for (const { reject } of this.waiting.values()) reject(reason);
    const exits = [...this.workers.values()].map((worker) => {
      worker.postMessage({ kind: "end" });
      return new Promise((resolve) => worker.once("exit", resolve));
    });
    await Promise.all(exits);
  }

  private start(thread: number): Worker {
    const workerData = { recentBytes: this.recentBytes / this.size };
    const worker = new Worker(join(packageRoot, "dist/resident.worker.js"), { workerData });
    worker.on("message", ({ id, answer }: { id: number; answer: never }) =>
      this.waiting.get(id)?.resolve(answer),
    );
    worker.on("exit", () => this.workers.delete(thread));
    worker.on("error", (error) => {
      if (this.endedBy) return;
      void this.end(error);
      this.onFailure(error);
    });
    this.workers.set(thread, worker);
    return worker;
  }
}
