import type { Transaction } from "#platform/db/types";
import type { Notice } from "#shared/notices";
import type { NodeKind, Run } from "#shared/tasks";
import type { Actor } from "../actor/actor";
import type { RunWindow } from "./windows";

/** Why a run was made. `change` is for a task that also runs whenever what it reads has changed. */
export type RunCause = Run["cause"];

/** What a feature tells the scheduler of one of its tasks. The task's inputs are in the lineage graph. */
export interface TaskEntry {
  /** Its node in that graph. */
  readonly id: string;
  readonly kind: NodeKind;
  readonly name: string;
  readonly cron: string | null;
  readonly paused: boolean;
  /** Moments of the `cron` expression before this were not missed, and get no run. */
  readonly scheduledAt: Date;
  /** When it last succeeded, whether the scheduler or a person started it. */
  readonly succeededAt: Date | null;
  /**
   * `latest`: a run takes the data as it is, so one makes up for all that were missed.
   * `each`: every window needs a run of its own. `inOrder`: and a later one overwrites an earlier one.
   */
  readonly windows: "latest" | "each" | "inOrder";
  /** How long after its moment a run is late, if the task has a limit of its own. */
  readonly lateAfterMs?: number;
  /** Set if a job that the scheduler does not follow may be running it, such as one that was retried by hand. */
  readonly isRunning?: boolean;
  /** Set while a run that was stopped for its size waits for a person. */
  readonly isHeld?: boolean;
  /** Refuses an actor who may manage tasks, but may not run this one or give up its runs. */
  authorize?(actor: Actor): Promise<void>;
  /** Set for a task that also runs on change: whether what it reads differs from what its last run read. */
  readonly hasChanged?: () => Promise<boolean>;
  /** Set for a task that has no schedule and only follows its inputs. What is built on it lets it catch up first. */
  readonly follows?: {
    /** When its last success read them. */
    readonly readAt: Date | null;
    isBehind(): Promise<boolean>;
  };
  /** Asked once its inputs are ready: something more to wait for, or `skip` if a run would change nothing. */
  prepare?(window: RunWindow): Promise<Notice | "skip" | undefined>;
  enqueue(
    transaction: Transaction,
    actor: Actor,
    window: RunWindow,
    cause: RunCause,
  ): Promise<{ jobId: string }>;
}
