import { setTimeout as sleep } from "node:timers/promises";
import type { Stores } from "#kernel/stores";
import { writeSeconds } from "#platform/runtime/timings";
import { CorralError } from "#shared/errors";
import { EVENT_LIMITS } from "#shared/events";
import { flush } from "./flush";
import type { Discard, Message } from "./messages";

interface Request {
  readonly messages: readonly (Message | Discard)[];
  readonly bytes: number;
  settle(outcome: Promise<void>): void;
}

/** Each flush makes new parts in the engine and a new catalog, so they are kept this far apart. */
const SHORTEST_CYCLE_MS = 100;
const MESSAGES_PER_FLUSH = 20_000;
const LONGEST_GATHERING_MS = 500;
const GATHERING_STEP_MS = 10;

/** Gathers the requests that arrive during one flush into the next, so that a flush to disk serves many. */
export class Intake {
  private readonly waiting: Request[] = [];
  private readonly load = { messages: 0, bytes: 0 };
  private isDraining = false;

  constructor(private readonly stores: Stores) {}

  /** Resolves once the messages are stored. */
  async accept(messages: Request["messages"], bytes: number): Promise<void> {
    const { load } = this;
    if (
      load.messages + messages.length > EVENT_LIMITS.waitingMessages ||
      load.bytes + bytes > EVENT_LIMITS.waitingBytes
    ) {
      throw new CorralError("tracking.overloaded");
    }
    if (messages.length === 0) return;
    load.messages += messages.length;
    load.bytes += bytes;
    const observe = writeSeconds.startTimer();
    try {
      await new Promise<void>((settle) => {
        this.waiting.push({ messages, bytes, settle });
        if (!this.isDraining) void this.drain();
      });
      observe();
    } finally {
      load.messages -= messages.length;
      load.bytes -= bytes;
    }
  }

  private async drain(): Promise<void> {
    this.isDraining = true;
    let earlierMs = Number.POSITIVE_INFINITY;
    while (this.waiting.length > 0) {
      let messages = 0;
      const fitting = this.waiting.filter((request) => {
        messages += request.messages.length;
        return messages <= MESSAGES_PER_FLUSH;
      });
      const requests = this.waiting.splice(0, fitting.length);
      const began = performance.now();
      const outcome = flush(
        this.stores,
        requests.flatMap((request) => request.messages),
      );
      for (const { settle } of requests) settle(outcome);
      await outcome.catch(() => undefined);
      // One slow flush has made the others wait long enough, so the quicker of the last two counts.
      const tookMs = performance.now() - began;
      const longestMs = Math.min(LONGEST_GATHERING_MS, Math.min(tookMs, earlierMs) / 2);
      earlierMs = tookMs;
      await Promise.all([
        // The flush has outdated the catalog, which the next count would otherwise wait for. That one reports a failure.
        this.stores.catalog.read().catch(() => undefined),
        this.awaitSenders(this.waiting.length + requests.length, longestMs),
        sleep(Math.max(0, began + SHORTEST_CYCLE_MS - performance.now())),
      ]);
    }
    this.isDraining = false;
  }

  /**
   * Senders that were just answered often come straight back. Much of a flush's cost is fixed,
   * so one for all of them is quicker than one for the first and another for the rest.
   */
  private async awaitSenders(expected: number, longestMs: number): Promise<void> {
    const deadline = performance.now() + longestMs;
    while (
      this.waiting.length < expected &&
      this.load.messages < MESSAGES_PER_FLUSH &&
      performance.now() < deadline
    ) {
      await sleep(GATHERING_STEP_MS);
    }
  }
}
