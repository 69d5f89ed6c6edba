import { parentPort, workerData } from "node:worker_threads";
import { type CountRequest, RoaringEvaluator } from "./roaring";

// How long the worker waits before preparing for the next edit. It is short against the pause between two edits.
const IDLE_MS = 20;

const evaluator = new RoaringEvaluator(workerData.capacityBytes);
let idle: NodeJS.Timeout | undefined;

/** One step at a time, so that a request never waits behind more than one. */
function prepareWhileIdle(steps: Generator<void>, delay: number): void {
  idle = setTimeout(() => {
    if (!steps.next().done) prepareWhileIdle(steps, 0);
  }, delay);
}

parentPort?.on("message", (message: { id: number; request: CountRequest } | "end") => {
  clearTimeout(idle);
  if (message === "end") {
    evaluator.free();
    parentPort?.close();
    return;
  }
  const { id, request } = message;
  const reply = evaluator.count(request);
  parentPort?.postMessage({ id, reply });
  if ("counts" in reply) prepareWhileIdle(evaluator.preparations(request.nodes), IDLE_MS);
});
