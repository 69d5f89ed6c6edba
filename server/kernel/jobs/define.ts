import type { z } from "zod";
import type { Scope } from "#shared/scopes";
import type { JobContext } from "./context";

/** Loads go in `bulk`, so that what someone is waiting for never queues behind one. An erasure waits for nothing. */
export type Lane = "bulk" | "interactive" | "refresh" | "metrics" | "send" | "erasure" | "backup";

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
