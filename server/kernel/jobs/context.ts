import type { Transaction } from "#platform/db/types";
import type { Notice } from "#shared/notices";
import { type Actor, systemActor } from "../actor/actor";
import type { Stores } from "../stores";

/** What any writing is done in: a job, a flush of tracking, an update of a stream, or upkeep. */
export interface WriteContext {
  readonly stores: Stores;
  readonly actor: Actor;
  /** Null for work that is no job. */
  readonly jobId: string | null;
  /** Aborts when the work is cancelled, another attempt has taken over, or the server stops. */
  readonly signal: AbortSignal;
  /** Cheap enough to call for every chunk: writes are throttled. */
  readonly progress: (fraction: number, step: Notice) => void;
  /**
   * Runs `work` as the last transaction. A job is marked as succeeded in it, with its result.
   * Throws, with nothing done, if the job was cancelled or has lost its lease.
   */
  readonly finish: <Result>(work: (transaction: Transaction) => Promise<Result>) => Promise<Result>;
}

export interface JobContext extends WriteContext {
  readonly jobId: string;
}

/** For work that is no job, and so has no progress to show and no result to record. */
export function unattended(stores: Stores, signal = new AbortController().signal): WriteContext {
  return {
    stores,
    actor: systemActor,
    jobId: null,
    signal,
    progress(): void {},
    finish: (work) => stores.db.$transaction(work),
  };
}

/** For a minor step, whose own progress would make the job's progress jump back. */
export function withoutProgress(context: WriteContext): WriteContext {
  const { stores, actor, jobId, signal, finish } = context;
  return { stores, actor, jobId, signal, finish, progress(): void {} };
}
