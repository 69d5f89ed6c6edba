// Goes round the syncs so that one which is slow, or whose platform hangs, holds up no other.

import { isPaused } from "#kernel/catalog/paused";
import type { Stores } from "#kernel/stores";
import { log } from "#platform/runtime/log";
import { type Poller, startPolling } from "#platform/runtime/poll";
import { runEveryStep } from "#platform/runtime/steps";

export interface Round {
  readonly now?: Date;
  readonly signal?: AbortSignal;
  /** The syncs that an earlier round is still at. */
  readonly busy?: Set<string>;
}

/** Returns once all visits are over. A restored workspace visits none. */
export async function visitEach<Visited extends { id: string }>(
  stores: Stores,
  syncs: readonly Visited[],
  { busy = new Set() }: Round,
  visit: (sync: Visited) => Promise<void>,
): Promise<void> {
  if (syncs.length === 0 || (await isPaused(stores))) return;
  const visits = syncs
    .filter(({ id }) => !busy.has(id))
    .map((sync) => {
      busy.add(sync.id);
      return visit(sync).finally(() => busy.delete(sync.id));
    });
  await Promise.allSettled(visits);
  await runEveryStep(visits.map((visited) => () => visited));
}

/** A round does not wait for the one before. `failure` is logged if it throws. */
export function startRounds(
  pauseMs: number,
  failure: string,
  goRound: (round: Round) => Promise<void>,
): Poller {
  const busy = new Set<string>();
  const rounds = new Set<Promise<unknown>>();
  const poller = startPolling(pauseMs, failure, async (signal) => {
    const round = goRound({ signal, busy })
      .catch((error: unknown) => signal.aborted || log.warn({ err: error }, failure))
      .finally(() => rounds.delete(round));
    rounds.add(round);
  });
  return {
    async stop() {
      await poller.stop();
      await Promise.all(rounds);
    },
  };
}
