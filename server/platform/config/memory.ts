// How the machine's memory, or a container's, is shared out unless the settings say otherwise.
import { totalmem } from "node:os";

const GIBIBYTE = 2 ** 30;

function machineMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

export function defaultEngineMemory(): number {
  return Math.floor(Math.min(8 * GIBIBYTE, machineMemory() * 0.6));
}

/** Half of what the embedded engine and the rest of the app leave. The other half is for the page cache. */
export function defaultTagMemory(engineBytes: number): number {
  return Math.floor(Math.max(GIBIBYTE / 8, (machineMemory() - engineBytes - GIBIBYTE) / 2));
}
