import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { packageRoot } from "#platform/config/package-root";
import type { CountReply, CountRequest } from "./roaring";

interface Waiting {
  resolve(reply: CountReply | undefined): void;
  reject(error: unknown): void;
}

/** The bitmaps that recent edits used. They live in a worker thread, so heavy work on them stalls no request. */
export class BitmapCache {
  private worker: Worker | undefined;
  private readonly waiting = new Map<number, Waiting>();
  private lastId = 0;

  constructor(public capacityBytes: number) {}

  /** Returns undefined if the cache is emptied meanwhile. */
  count(request: CountRequest): Promise<CountReply | undefined> {
    this.worker ??= this.start();
    const id = ++this.lastId;
    const transferred = request.supplied?.flatMap(({ rows }) =>
      rows.map(({ buffer }) => buffer as ArrayBuffer),
    );
    this.worker.postMessage({ id, request }, transferred);
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }

  /** Resizing also empties the cache. */
  async resize(capacityBytes: number): Promise<void> {
    this.capacityBytes = capacityBytes;
    const worker = this.abandon(({ resolve }) => resolve(undefined));
    if (!worker) return;
    // The worker is asked to end, since terminating it would leave its bitmaps, which are native memory, allocated
    // for good.
    worker.postMessage("end");
    await new Promise((resolve) => worker.once("exit", resolve));
  }

  private abandon(tell: (waiting: Waiting) => void): Worker | undefined {
    const { worker } = this;
    this.worker = undefined;
    this.waiting.forEach(tell);
    this.waiting.clear();
    return worker;
  }

  private start(): Worker {
    const workerData = { capacityBytes: this.capacityBytes };
    const worker = new Worker(join(packageRoot, "dist/bitmaps.worker.js"), { workerData });
    worker.on("message", ({ id, reply }: { id: number; reply: CountReply }) => {
      this.waiting.get(id)?.resolve(reply);
      this.waiting.delete(id);
    });
    worker.on("error", (error) => {
      if (this.worker === worker) this.abandon(({ reject }) => reject(error));
    });
    return worker;
  }
}
