// The accounts of the memory: what each part takes, who is using it, and which parts give way to a new one.
import type { Destination } from "./loading";

/** Whether a request is waiting for a part, went on without it, or nobody has asked for it. */
export type Urgency = "awaited" | "wanted" | "spare";

/**
 * How long a part must have lain unused before it gives way. If large parts evicted each other at once, a workspace
 * that does not fit would do nothing but load.
 */
const IDLE_MS = { awaited: 0, wanted: 60_000 };
const ENTRY_BYTES = 500;

export class NoRoom extends Error {
  constructor(
    readonly key: string,
    readonly bytes: number,
  ) {
    super("A part does not fit in memory");
  }
}

export interface Entry extends Destination {
  readonly key: string;
  /** Measured so far. */
  bytes: number;
  /** What it counts for in the budget, which is at least its guess while it loads. */
  reserved: number;
  isLoaded: boolean;
  /** Resolves when its load has ended, well or not. */
  loading: Promise<void> | undefined;
  endLoading(): void;
  pins: number;
  usedAt: number;
}

export class Budget {
  used = 0;
  private readonly entries = new Map<string, Entry>();
  private lastId = 0;
  private pins = 0;
  private onUnused: (() => void) | undefined;

  constructor(
    readonly capacity: number,
    private readonly free: (ids: number[]) => void,
  ) {}

  has(key: string): boolean {
    return this.entries.has(key);
  }

  isLoaded(key: string): boolean {
    return this.entries.get(key)?.isLoaded ?? false;
  }

  /** Without evicting anything. */
  fits(guess: number): boolean {
    return this.used + Math.max(guess, ENTRY_BYTES) <= this.capacity;
  }

  /** Keeps the part, which may still be loading, from being evicted. */
  pin(key: string): Entry | undefined {
    const entry = this.entries.get(key);
    if (!entry) return undefined;
    entry.pins++;
    entry.usedAt = Date.now();
    this.pins++;
    return entry;
  }

  unpin(entry: Entry): void {
    entry.pins--;
    if (--this.pins === 0) this.onUnused?.();
  }

  untilUnused(): Promise<void> {
    return new Promise((resolve) => {
      this.onUnused = resolve;
      if (this.pins === 0) resolve();
    });
  }

  /** A new entry to load a part into. There is none if the part has one already, or if there is no room. */
  admit(key: string, guess: number, urgency: Urgency): Entry | undefined {
    const reserved = Math.max(guess, ENTRY_BYTES);
    if (this.has(key) || !this.reserve(reserved, urgency)) return undefined;
    let endLoading = (): void => {};
    const loading = new Promise<void>((resolve) => {
      endLoading = resolve;
    });
    const entry: Entry = {
      id: ++this.lastId,
      key,
      kept: undefined,
      bytes: ENTRY_BYTES,
      reserved,
      isLoaded: false,
      loading,
      endLoading,
      pins: 0,
      usedAt: urgency === "spare" ? 0 : Date.now(),
      grow(bytes) {
        entry.bytes += bytes;
        entry.reserve(entry.bytes);
      },
      reserve: (total) => this.extend(entry, total, urgency),
    };
    this.entries.set(key, entry);
    return entry;
  }

  /** Ends the entry's load. */
  settle(entry: Entry, isLoaded: boolean): void {
    entry.isLoaded = isLoaded;
    entry.loading = undefined;
    entry.endLoading();
    if (isLoaded) this.resize(entry, entry.bytes);
    else this.drop([entry]);
  }

  dropIdle(isUnwanted: (key: string) => boolean, idleMs: number): void {
    this.drop(this.idle(idleMs).filter(({ key }) => isUnwanted(key)));
  }

  private extend(entry: Entry, total: number, urgency: Urgency): void {
    // A thread's answer may come after the load has failed.
    if (!entry.loading || total <= entry.reserved) return;
    if (!this.reserve(total - entry.reserved, urgency)) {
      throw new NoRoom(entry.key, total);
    }
    entry.reserved = total;
  }

  private resize(entry: Entry, reserved: number): void {
    this.used += reserved - entry.reserved;
    entry.reserved = reserved;
  }

  private idle(idleMs: number): Entry[] {
    const latest = Date.now() - idleMs;
    return [...this.entries.values()].filter(
      ({ isLoaded, pins, usedAt }) => isLoaded && pins === 0 && usedAt <= latest,
    );
  }

  /** Evicts the parts that were used longest ago, but only if that makes enough room. */
  private reserve(bytes: number, urgency: Urgency): boolean {
    let lacking = this.used + bytes - this.capacity;
    const evicted: Entry[] = [];
    const idle = lacking > 0 && urgency !== "spare" ? this.idle(IDLE_MS[urgency]) : [];
    for (const entry of idle.sort((left, right) => left.usedAt - right.usedAt)) {
      if (lacking <= 0) break;
      evicted.push(entry);
      lacking -= entry.reserved;
    }
    if (lacking > 0) return false;
    this.drop(evicted);
    this.used += bytes;
    return true;
  }

  private drop(entries: readonly Entry[]): void {
    if (entries.length === 0) return;
    for (const entry of entries) {
      this.resize(entry, 0);
      this.entries.delete(entry.key);
    }
    this.free(entries.map(({ id }) => id));
  }
}
