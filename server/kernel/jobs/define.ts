import type { z } from "zod";
import type { Transaction } from "../../platform/db/types";
import type { Notice } from "../../shared/notices";
import type { Scope } from "../../shared/scopes";
import type { Actor } from "../actor/actor";
import type { Stores } from "../stores";

/** Loads go in `bulk`, so that what someone is waiting for never queues behind one. An erasure waits for nothing. */
export type Lane = "bulk" | "interactive" | "refresh" | "metrics" | "erasure" | "backup";

export interface JobContext {
  readonly stores: Stores;
  readonly jobId: string;
  readonly actor: Actor;
  /** Aborts when the job is cancelled, another attempt has taken over, or the server stops. */
  readonly signal: AbortSignal;
  /** Cheap enough to call for every chunk: writes are throttled. */
  progress(fraction: number, step: Notice): void;
  /**
   * Runs `work` and marks the job succeeded with its result, in one transaction.
   * Throws, with nothing done, if this attempt was cancelled or has lost its lease.
   */
  finish<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result>;
}

export interface JobDefinition<Schema extends z.ZodType = z.ZodType> {
  readonly kind: string;
  readonly lane: Lane;
  readonly scope: Scope;
  readonly input: Schema;
  /** Must be safe to run again from the start. If it never calls `finish`, it returns the result. */
  run(context: JobContext, input: z.output<Schema>): Promise<unknown>;
}

export function defineJob<Schema extends z.ZodType>(
  definition: JobDefinition<Schema>,
): JobDefinition<Schema> {
  return definition;
}
