import type { Stores } from "../stores";

/** A restored workspace may be a trial beside the original, so it sends nothing unasked until it is resumed. */
export async function isPaused({ catalog }: Stores): Promise<boolean> {
  return (await catalog.read()).workspace.paused;
}
