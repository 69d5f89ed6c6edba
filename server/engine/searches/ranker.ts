import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { debounce, sumBy } from "es-toolkit";
import { packageRoot } from "#platform/config/package-root";
import { type Bitmap, RoaringBitmap32 } from "#platform/warehouse/bitmap-states";
import { pickFirst, type Ranking } from "./ranking";

/** Fewer users take less time to rank than a thread takes to start. */
const WORTH_A_THREAD = 100_000;
/** A rule's rankings follow each other at once. After them, ending the thread gives its memory back. */
const IDLE_MS = 200;

/** Runs one ranking at a time, the large ones in a thread. */
export class Ranker {
  private worker: Worker | undefined;
  private readonly endWhenIdle = debounce(() => this.end(), IDLE_MS);

  /** `read` gets about so many `users`, while the thread starts. */
  async pick(
    users: number,
    read: () => Promise<Ranking>,
    signal: AbortSignal | undefined,
  ): Promise<Bitmap> {
    this.endWhenIdle.cancel();
    try {
      if (users >= WORTH_A_THREAD) this.start();
      const ranking = await read();
      const blocks = [...ranking.ranks, ...(ranking.groups?.blocks ?? [])];
      const work = sumBy(blocks, ({ codes }) => codes.length) + (ranking.groups?.highest ?? 0);
      if (work < WORTH_A_THREAD) return pickFirst(ranking);
      const worker = this.start();
      const buffers = blocks.flatMap(({ codes, values }) => [codes.buffer, values.buffer]);
      worker.postMessage(ranking, buffers as ArrayBuffer[]);
      const [bytes] = await once(worker, "message", { signal });
      return RoaringBitmap32.deserialize(bytes, true);
    } catch (error) {
      this.end();
      throw error;
    } finally {
      if (this.worker) this.endWhenIdle();
    }
  }

  private start(): Worker {
    // A thread that fails while nothing waits for it is replaced by the next ranking.
    this.worker ??= new Worker(join(packageRoot, "dist/ranking.worker.js")).on("error", () =>
      this.end(),
    );
    return this.worker;
  }

  private end(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }
}
