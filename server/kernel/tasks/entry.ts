import type { Transaction } from "../../platform/db/types";
import type { Notice } from "../../shared/notices";
import type { NodeKind } from "../../shared/tasks";
import type { Actor } from "../actor/actor";
import type { Window } from "./windows";

/** What a feature tells the scheduler of one of its tasks. The task's inputs are in the lineage graph. */
export interface TaskEntry {
  /** Its node in that graph. */
  readonly id: string;
  readonly kind: NodeKind;
  readonly name: string;
  readonly cron: string | null;
  readonly paused: boolean;
  /** No later than when it was given this `cron`. Moments before that were not missed. */
  readonly scheduledAt: Date;
  /** By whatever way it was started. */
  readonly succeededAt: Date | null;
  /**
   * `latest`: a run takes the data as it is, so one makes up for all that were missed.
   * `each`: every window needs a run of its own. `inOrder`: and a later one overwrites an earlier one.
   */
  readonly windows: "latest" | "each" | "inOrder";
  /** How long after its moment a run is late, if the task has a limit of its own. */
  readonly lateAfterMs?: number;
  /** Asked once its inputs are ready: something more to wait for, or `skip` if a run would change nothing. */
  prepare?(window: Window): Promise<Notice | "skip" | undefined>;
  enqueue(transaction: Transaction, actor: Actor, window: Window): Promise<{ jobId: string }>;
}
