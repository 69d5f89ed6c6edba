import type { Job as JobRow } from "#platform/db/generated/client";
import type { Database, Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import type { Job, JobList, JobQuery, JobState } from "#shared/jobs";
import type { Notice } from "#shared/notices";
import type { Actor } from "../actor/actor";

function toJob(row: Omit<JobRow, "input">): Job {
  return {
    id: row.id,
    kind: row.kind,
    title: row.title,
    state: row.state as JobState,
    scope: row.scope,
    progress: row.progress,
    step: row.step as Notice | null,
    result: row.result,
    error: row.error as Notice | null,
    attempts: row.attempt,
    startedBy: (row.actor as Pick<Actor, "name">).name,
    createdAt: row.createdAt.toISOString(),
    startedAt: row.startedAt?.toISOString() ?? null,
    finishedAt: row.finishedAt?.toISOString() ?? null,
  };
}

/**
 * A row and the job that it names, at one moment. Otherwise a job that succeeded between the two reads would seem to
 * have left the row as it was.
 */
export function withLastJob<Row extends { jobId: string | null }>(
  db: Database,
  read: (transaction: Transaction) => Promise<Row>,
): Promise<Row & { job: Job | null }> {
  return db.$transaction(
    async (transaction) => {
      const row = await read(transaction);
      const { jobId } = row;
      const hasJob = jobId !== null && (await transaction.job.count({ where: { id: jobId } })) > 0;
      return { ...row, job: hasJob ? await readJob(transaction, jobId) : null };
    },
    { isolationLevel: "RepeatableRead" },
  );
}

export async function readJob(db: Transaction, id: string): Promise<Job> {
  const row = await db.job.findUnique({ where: { id }, omit: { input: true } });
  if (!row) {
    throw new CorralError("job.notFound", { id });
  }
  return toJob(row);
}

export async function listJobs(
  db: Transaction,
  { states, kind, limit, offset }: JobQuery,
  hiddenIds: string[] = [],
): Promise<JobList> {
  const where = { kind, state: states && { in: states }, id: { notIn: hiddenIds } };
  const rows = await db.job.findMany({
    where,
    omit: { input: true },
    orderBy: [{ createdAt: "desc" }, { id: "desc" }],
    take: limit,
    skip: offset,
  });
  return { jobs: rows.map(toJob), total: await db.job.count({ where }) };
}
