// Peak resident memory and processor time, as Linux records them. Elsewhere there is no figure.
import { readFile, writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

export interface PeakMemory {
  readonly appMb: number | null;
  readonly engineMb: number | null;
}

const RESET_PEAK = "5";
const [IDLE_MS, IDLE_TICKS] = [5000, 50];

async function peakMb(processId: number | string | undefined): Promise<number> {
  const status = await readFile(`/proc/${processId}/status`, "utf8");
  return Math.round(Number(/VmHWM:\s+(\d+)/.exec(status)?.[1]) / 1024);
}

async function engineOf(app: number | undefined): Promise<string | undefined> {
  const children = await readFile(`/proc/${app}/task/${app}/children`, "utf8");
  return children.trim().split(" ").at(-1);
}

/** Waits for the merges that follow a load, which would take a core from whichever contender is timed next. */
export async function untilIdle(app: number | undefined): Promise<void> {
  if (process.platform !== "linux") return;
  const path = `/proc/${await engineOf(app)}/stat`;
  // The 14th field is the time spent in user mode, in hundredths of a second.
  const ticks = async (): Promise<number> =>
    Number((await readFile(path, "utf8")).split(") ").at(-1)?.split(" ")[11]);
  for (let before = Number.NEGATIVE_INFINITY; (await ticks()) - before > IDLE_TICKS; ) {
    before = await ticks();
    await sleep(IDLE_MS);
  }
}

/** Starts a new peak for the app and its engine, and returns the function that reads it. */
export async function watchMemory(app: number | undefined): Promise<() => Promise<PeakMemory>> {
  if (process.platform !== "linux") return async () => ({ appMb: null, engineMb: null });
  const engine = await engineOf(app);
  for (const id of [app, engine]) await writeFile(`/proc/${id}/clear_refs`, RESET_PEAK);
  return async () => ({ appMb: await peakMb(app), engineMb: await peakMb(engine) });
}
