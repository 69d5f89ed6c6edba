import { setImmediate } from "node:timers/promises";

const TURN_MS = 5;

export interface Turns {
  isOver(): boolean;
  /** Lets the requests that are waiting be served. */
  next(): Promise<void>;
}

/** For a long loop on the main thread: `if (turns.isOver()) await turns.next()`. */
export function takeTurns(): Turns {
  let end = performance.now() + TURN_MS;
  return {
    isOver: () => performance.now() > end,
    async next() {
      await setImmediate();
      end = performance.now() + TURN_MS;
    },
  };
}
