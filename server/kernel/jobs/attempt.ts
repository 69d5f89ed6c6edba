import type { Prisma } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { log } from "#platform/runtime/log";
import { startPolling } from "#platform/runtime/poll";
import { jobSeconds } from "#platform/runtime/timings";
import { CorralError, isCorralError } from "#shared/errors";
import { type Notice, notice } from "#shared/notices";
import { storesFor } from "../catalog/view";
import type { Stores } from "../stores";
import { type Claim, heldBy, keepClaim } from "./claims";
import type { JobDefinition } from "./define";

const PROGRESS_MS = 300;

/** One run of one job. It writes to the job's row only under `heldBy`, so a superseded attempt changes nothing. */
class Attempt {
  private readonly controller = new AbortController();
  private unwrittenProgress?: { progress: number; step: Notice };
  private succeeded = false;

  constructor(
    private readonly stores: Stores,
    private readonly claim: Claim,
  ) {}

  async run(definition: JobDefinition, stopping: AbortSignal): Promise<void> {
    const { stores, claim } = this;
    const abort = (): void => this.abort();
    stopping.addEventListener("abort", abort);
    const progressWriter = startPolling(PROGRESS_MS, "A job's progress was not recorded", () =>
      this.writeProgress(),
    );
    const stops = [
      () => stopping.removeEventListener("abort", abort),
      stores.jobs.onFinished(claim.id, abort),
      keepClaim(stores.db, claim, abort),
      () => void progressWriter.stop(),
    ];
    let failure: string | undefined;
    const startedAt = performance.now();
    try {
      stopping.throwIfAborted();
      const result = await definition.run(
        {
          stores: storesFor(claim.actor, stores),
          jobId: claim.id,
          actor: claim.actor,
          signal: this.controller.signal,
          progress: (fraction, step) => {
            this.unwrittenProgress = { progress: Math.min(1, Math.max(0, fraction || 0)), step };
          },
          finish: (work) => this.finish(work),
        },
        definition.input.parse(claim.input),
      );
      if (!this.succeeded) {
        await this.finish(async () => result);
      }
    } catch (error) {
      failure = isCorralError(error) ? error.code : "internal";
      await (stopping.aborted ? this.requeue() : this.fail(error));
    } finally {
      this.report(performance.now() - startedAt, failure);
      for (const stop of stops) {
        stop();
      }
    }
    stores.jobs.finished(claim.id);
  }

  /** Logs only the failure's code, since its parameters may quote people's data. */
  private report(ms: number, failure: string | undefined): void {
    const { id: job, kind, attempt } = this.claim;
    const unsuccessful = this.controller.signal.aborted ? "interrupted" : "failed";
    const outcome = this.succeeded ? "succeeded" : unsuccessful;
    jobSeconds.observe({ kind, outcome }, ms / 1000);
    log.info({ job, kind, attempt, outcome, failure, ms: Math.round(ms) }, "A job ended");
  }

  private abort(): void {
    // What a job does after `finish` is tidying up, which should run to its end.
    if (!this.succeeded) {
      this.controller.abort(new CorralError("job.interrupted"));
    }
  }

  private async writeProgress(): Promise<void> {
    const latest = this.unwrittenProgress;
    this.unwrittenProgress = undefined;
    if (latest) {
      await this.update({ progress: latest.progress, step: toJson(latest.step) });
    }
  }

  private async finish<Result>(
    work: (transaction: Transaction) => Promise<Result>,
  ): Promise<Result> {
    const outcome = await this.stores.db.$transaction(async (transaction) => {
      // First, so that the row stays locked against a cancellation while the work runs.
      const { count } = await transaction.job.updateMany({
        where: heldBy(this.claim),
        data: { state: "succeeded", progress: 1, step: toJson(null), leaseUntil: null },
      });
      if (count === 0) {
        throw new CorralError("job.interrupted");
      }
      const result = await work(transaction);
      await transaction.job.update({
        where: { id: this.claim.id },
        data: { result: toJson(result), finishedAt: new Date() },
        select: { id: true },
      });
      return result;
    });
    this.succeeded = true;
    return outcome;
  }

  private async fail(error: unknown): Promise<void> {
    const expected = isCorralError(error);
    if (!expected && !this.controller.signal.aborted) {
      log.error({ err: error, job: this.claim.id, kind: this.claim.kind }, "A job failed");
    }
    await this.update({
      state: "failed",
      error: toJson(expected ? error.notice : notice("internal")),
      step: toJson(null),
      leaseUntil: null,
      finishedAt: new Date(),
    });
  }

  private requeue(): Promise<void> {
    return this.update({ state: "queued", progress: 0, step: toJson(null), leaseUntil: null });
  }

  private async update(data: Prisma.JobUpdateManyMutationInput): Promise<void> {
    await this.stores.db.job.updateMany({ where: heldBy(this.claim), data });
  }
}

/** Runs a claimed job and records how it ended. When `stopping` aborts, it goes back in the queue. */
export function runAttempt(
  stores: Stores,
  definition: JobDefinition,
  claim: Claim,
  stopping: AbortSignal,
): Promise<void> {
  return new Attempt(stores, claim).run(definition, stopping);
}
