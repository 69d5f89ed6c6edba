import { Lease } from "#platform/db/lease";
import type { Database } from "#platform/db/types";
import { notice } from "#shared/notices";
import type { Actor } from "../actor/actor";
import type { Lane } from "./define";

const LEASE = new Lease(30_000, 3000);

/** A job that takes the server down with it must not do so for ever. */
export const MAX_CRASHES = 3;

export interface Claim {
  id: string;
  kind: string;
  input: unknown;
  actor: Actor;
  attempt: number;
}

/** The filter under which an attempt writes: it matches nothing once the attempt is superseded. */
export function heldBy({ id, attempt }: Claim): { id: string; attempt: number; state: string } {
  return { id, attempt, state: "running" };
}

export async function lanesWithQueuedJobs(db: Database): Promise<Set<string>> {
  const rows = await db.$queryRaw<{ lane: string }[]>`
    SELECT DISTINCT lane FROM "Job" WHERE state = 'queued'`;
  return new Set(rows.map(({ lane }) => lane));
}

/** Takes the lane's oldest queued job, except those with an earlier attempt still winding down. */
export async function claimNext(
  db: Database,
  lane: Lane,
  kinds: string[],
  busyIds: string[],
): Promise<Claim | undefined> {
  const leaseUntil = (await LEASE.end(db)).toISOString();
  const [claim] = await db.$queryRaw<Claim[]>`
    UPDATE "Job"
    SET state = 'running', attempt = attempt + 1, progress = 0, step = NULL, "startedAt" = now(),
        "leaseUntil" = ${leaseUntil}::timestamptz
    WHERE id = (
      SELECT id FROM "Job"
      WHERE state = 'queued' AND lane = ${lane}
        AND kind = ANY(${kinds}::text[]) AND id <> ALL(${busyIds}::text[])
      ORDER BY "createdAt", id
      LIMIT 1
      FOR UPDATE SKIP LOCKED
    )
    RETURNING id, kind, input, actor, attempt`;
  return claim;
}

/** `onLost` is called once the job was cancelled or given to another attempt. Returns what stops the renewals. */
export function keepClaim(db: Database, claim: Claim, onLost: () => void): () => void {
  return LEASE.keep(
    db,
    (leaseUntil) => db.job.updateMany({ where: heldBy(claim), data: { leaseUntil } }),
    onLost,
  );
}

/**
 * Queues again the jobs whose runner has died, or fails them after `MAX_CRASHES`. An instance that has the database
 * `alone` need not wait for a lease to run out: a job that it is not running has no runner.
 */
export async function recoverCrashed(
  db: Database,
  ownIds: string[],
  alone: boolean,
): Promise<void> {
  const error = JSON.stringify(notice("job.keptCrashing", { times: MAX_CRASHES }));
  await db.$executeRaw`
    UPDATE "Job"
    SET crashes = crashes + 1, "leaseUntil" = NULL, progress = 0, step = NULL,
        state = CASE WHEN crashes + 1 < ${MAX_CRASHES} THEN 'queued' ELSE 'failed' END,
        error = CASE WHEN crashes + 1 >= ${MAX_CRASHES} THEN ${error}::text::jsonb END,
        "finishedAt" = CASE WHEN crashes + 1 >= ${MAX_CRASHES} THEN now() END
    WHERE state = 'running' AND id <> ALL(${ownIds}::text[]) AND (${alone} OR "leaseUntil" < now())`;
}
