import type { Prisma } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";

const PAUSE_AFTER_FAILURE_MS = 15 * 60_000;

/** For work that Corral starts by itself: whether one of these jobs is under way, or has failed too lately to try again. */
export async function isUnderWayOrResting(
  db: Transaction,
  jobs: Pick<Prisma.JobWhereInput, "id" | "kind">,
): Promise<boolean> {
  const recently = new Date(Date.now() - PAUSE_AFTER_FAILURE_MS);
  const count = await db.job.count({
    where: {
      ...jobs,
      OR: [
        { state: { in: ["queued", "running"] } },
        { state: { not: "succeeded" }, finishedAt: { gt: recently } },
      ],
    },
  });
  return count > 0;
}
