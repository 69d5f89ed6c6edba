import { setImmediate } from "node:timers/promises";

const TURN_MS = 2;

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
      // Node reads its sockets between two of these, but not always before the first.
      await setImmediate();
      await setImmediate();
      end = performance.now() + TURN_MS;
    },
  };
}

/** Work that yields wherever it may pause. It is run by `inTurns` when it is long, and otherwise by `atOnce`. */
export type Steps<Result> = Generator<undefined, Result, undefined>;

export function atOnce<Result>(steps: Steps<Result>): Result {
  let step = steps.next();
  while (!step.done) step = steps.next();
  return step.value;
}

export async function inTurns<Result>(steps: Steps<Result>): Promise<Result> {
  const turns = takeTurns();
  let step = steps.next();
  for (; !step.done; step = steps.next()) if (turns.isOver()) await turns.next();
  return step.value;
}
