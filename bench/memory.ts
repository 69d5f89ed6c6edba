// Peak resident memory, as Linux records it. Elsewhere there is no figure.
import { readFile, writeFile } from "node:fs/promises";

export interface PeakMemory {
  readonly appMb: number | null;
  readonly engineMb: number | null;
}

const RESET_PEAK = "5";

async function peakMb(processId: number | string | undefined): Promise<number> {
  const status = await readFile(`/proc/${processId}/status`, "utf8");
  return Math.round(Number(/VmHWM:\s+(\d+)/.exec(status)?.[1]) / 1024);
}

/** Starts a new peak for the app and its engine, and returns the function that reads it. */
export async function watchMemory(app: number | undefined): Promise<() => Promise<PeakMemory>> {
  if (process.platform !== "linux") return async () => ({ appMb: null, engineMb: null });
  const children = await readFile(`/proc/${app}/task/${app}/children`, "utf8");
  const engine = children.trim().split(" ").at(-1);
  for (const id of [app, engine]) await writeFile(`/proc/${id}/clear_refs`, RESET_PEAK);
  return async () => ({ appMb: await peakMb(app), engineMb: await peakMb(engine) });
}
