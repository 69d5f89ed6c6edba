import { sumBy } from "es-toolkit";
import type { StatementOptions } from "#platform/warehouse/shard";
import { type Sql, sql } from "#platform/warehouse/sql";
import type { Warehouse } from "#platform/warehouse/warehouse";
import { type Row, type RowShape, readRows } from "./rows";
import type { Item } from "./threads/messages";
import type { Threads } from "./threads/threads";

const BYTES_PER_MESSAGE = 2 * 2 ** 20;
const ITEMS_PER_MESSAGE = 500;
/** Smaller buffers are copied. Node takes time by the square of the number of buffers that a message hands over. */
const LEAST_HANDED_OVER = 4096;

/** Where one part goes while it is read. */
export interface Destination {
  /** The part's number in the threads. */
  readonly id: number;
  /** What the main thread keeps of it. */
  kept: unknown;
  readonly reserved: number;
  /** Adds to its measured size. Like `reserve`, it throws if there is no room for that. */
  grow(bytes: number): void;
  reserve(total: number): void;
}

function buffersOf(item: Item): ArrayBuffer[] {
  return Object.values(item).flatMap((value) =>
    ArrayBuffer.isView(value) ? (value.buffer as ArrayBuffer) : [],
  );
}

/** Carries the rows of some parts from the engine to the threads. A loader names a part by its position. */
export class Loading {
  private queues = new Map<number, [Destination, Item][]>();
  private queued = { items: 0, bytes: 0 };
  private sending: Promise<unknown> = Promise.resolve();
  private isAbandoned = false;

  constructor(
    readonly warehouse: Warehouse,
    readonly options: StatementOptions,
    readonly threads: Threads,
    private readonly destinations: readonly Destination[],
  ) {}

  part(position: number): Destination {
    const destination = this.destinations[position];
    if (!destination) throw new Error("The engine gave a row of a part that was not asked for");
    return destination;
  }

  /** Runs the statement on each shard in turn, no faster than the threads take what `onRow` adds. */
  async read(select: Sql, shape: RowShape, onRow: (row: Row) => void): Promise<void> {
    const consume = async (bytes: AsyncIterable<Buffer>): Promise<void> => {
      for await (const rows of readRows(bytes, shape)) {
        for (const row of rows) {
          onRow(row);
          const { items, bytes: size } = this.queued;
          if (items >= ITEMS_PER_MESSAGE || size >= BYTES_PER_MESSAGE) await this.send();
        }
      }
    };
    for (const shard of this.warehouse.shards) {
      await shard.read(sql`${select} FORMAT RowBinary`, consume, this.options);
    }
  }

  add(position: number, thread: number, item: Item): void {
    if (!this.queues.has(thread)) this.queues.set(thread, []);
    this.queues.get(thread)?.push([this.part(position), item]);
    this.queued.items++;
    for (const { byteLength } of buffersOf(item)) this.queued.bytes += byteLength;
  }

  /** For bytes that cannot be told apart by part until all have come. */
  requireRoom(bytes: number): void {
    const reserved = sumBy(this.destinations, (destination) => destination.reserved);
    const first = this.part(0);
    if (bytes > reserved) first.reserve(first.reserved + bytes - reserved);
  }

  /** Statements that are still running must send nothing more, since the threads are told to drop the parts. */
  abandon(): void {
    this.isAbandoned = true;
  }

  /** Resolves once the threads hold all that was added. */
  async finish(): Promise<void> {
    await this.send();
    await this.sending;
  }

  /** Waits for the messages before, but not for its own, so that reading goes on while the threads work. */
  private async send(): Promise<void> {
    await this.sending;
    if (this.isAbandoned) throw new Error("The loading was abandoned");
    const sent = [...this.queues].map(async ([thread, queue]) => {
      const items = queue.map(([{ id }, item]) => [id, item] as const);
      const transfer = queue
        .flatMap(([, item]) => buffersOf(item))
        .filter(({ byteLength }) => byteLength >= LEAST_HANDED_OVER);
      const sizes = await this.threads.ask(thread, "store", { items }, { transfer });
      for (const [index, [destination]] of queue.entries()) destination.grow(sizes[index] ?? 0);
    });
    this.queues = new Map();
    this.queued = { items: 0, bytes: 0 };
    this.sending = Promise.all([this.sending, ...sent]).then(() => undefined);
    // The next call reports the failure, unless the loading fails for another reason first.
    this.sending.catch(() => undefined);
  }
}
