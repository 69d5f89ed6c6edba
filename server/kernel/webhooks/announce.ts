// Calls are queued in the database, so that none is lost to a restart.
import type { Job } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import type { Notice } from "#shared/notices";
import { figuresSchema, formatSchema } from "#shared/packages";
import type { WebhookEvent } from "#shared/webhooks";

/** A failure that is older than this is not announced, as after a long time with no instance up. */
const LOOK_BACK_MS = 24 * 3_600_000;

export function bodyOf(type: string, data: object, at = new Date()): string {
  return JSON.stringify({ type, timestamp: at, data });
}

export async function announce(
  db: Transaction,
  type: WebhookEvent,
  eventKey: string,
  data: object,
  at = new Date(),
): Promise<void> {
  const webhooks = await db.webhook.findMany({
    where: { events: { has: type }, createdAt: { lte: at } },
  });
  const body = bodyOf(type, data, at);
  await db.webhookCall.createMany({
    data: webhooks.map(({ id }) => ({ webhookId: id, eventKey, type, body })),
    skipDuplicates: true,
  });
}

/** Part of the transaction that records the files. It names no link: the receiver has its own. */
export async function announcePackage(transaction: Transaction, id: string): Promise<void> {
  const row = await transaction.package.findUniqueOrThrow({
    where: { id },
    include: { output: true },
  });
  const { audienceId, audienceName, outputId, edition } = row;
  const { preset, idType, hash, moreIds } = formatSchema.parse(row.format);
  await announce(transaction, "package.ready", `edition ${edition}`, {
    packageId: id,
    edition,
    audienceId,
    audienceName,
    deliveryId: row.output?.deliveryId ?? null,
    outputId,
    preset,
    idType,
    hash,
    moreIds,
    ...figuresSchema.parse(row.figures),
  });
}

function describeFailure({ id, kind, title, input, error }: Job): [WebhookEvent, object] {
  const { packageId, id: ownerId } = input as { packageId?: string; id?: string };
  const { code, message } = error as Notice;
  const data = { jobId: id, name: title, error: { code, message } };
  if (kind === "build-package") return ["package.failed", { packageId, ...data }];
  return [
    "refresh.failed",
    { [kind === "run-delivery" ? "deliveryId" : "audienceId"]: ownerId, ...data },
  ];
}

/** Read from the jobs, since a job that dies with its server cannot announce anything itself. */
export async function announceFailures(db: Transaction, now: Date): Promise<void> {
  const jobs = await db.$queryRaw<Job[]>`
    SELECT * FROM "Job"
    WHERE state = 'failed' AND kind IN ('build-package', 'run-delivery', 'take-snapshot')
      AND "finishedAt" > ${new Date(now.getTime() - LOOK_BACK_MS).toISOString()}::timestamptz
      AND EXISTS (
        SELECT FROM "Webhook" hook
        WHERE hook."createdAt" <= "Job"."finishedAt"
          AND CASE kind WHEN 'build-package' THEN 'package.failed' ELSE 'refresh.failed' END = ANY(hook.events)
          AND NOT EXISTS (SELECT FROM "WebhookCall" WHERE "webhookId" = hook.id AND "eventKey" = "Job".id || ' ' || "Job".attempt))`;
  for (const job of jobs) {
    const [type, data] = describeFailure(job);
    await announce(db, type, `${job.id} ${job.attempt}`, data, job.finishedAt ?? now);
  }
}
