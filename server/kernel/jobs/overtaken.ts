// The one way to say "try again": work finds at its commit that what it read has changed, and starts anew.

import type { Stores } from "../stores";

export class Overtaken extends Error {
  /** `step` names an inner retry, for when only that part has to be done again. */
  constructor(readonly step?: string) {
    super("Other work changed what this had read");
  }
}

export async function retryIfOvertaken<Result>(
  { catalog }: Stores,
  attempt: () => Promise<Result>,
  step?: string,
): Promise<Result> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Overtaken) || error.step !== step) throw error;
      catalog.invalidate();
    }
  }
}
