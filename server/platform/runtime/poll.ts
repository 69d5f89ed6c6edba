import { setTimeout as sleep } from "node:timers/promises";
import { log } from "./log";

export interface Poller {
  stop(): Promise<void>;
}

/** Calls `work` after each pause, never twice at once. `failure` is logged if it throws. */
export function startPolling(
  pauseMs: number,
  failure: string,
  work: (signal: AbortSignal) => Promise<unknown>,
  { firstPauseMs = pauseMs } = {},
): Poller {
  const stopping = new AbortController();
  const { signal } = stopping;
  async function run(): Promise<void> {
    for (
      let ms = firstPauseMs;
      await sleep(ms, true, { signal }).catch(() => false);
      ms = pauseMs
    ) {
      await work(signal).catch((error: unknown) => {
        if (!signal.aborted) log.warn({ err: error }, failure);
      });
    }
  }
  const running = run();
  return {
    stop() {
      stopping.abort();
      return running;
    },
  };
}
