// What a source's row says of how it has gone.

import { retireAllocation } from "#kernel/allocations/draft";
import type { RunWindow } from "#kernel/tasks/windows";
import type { Prisma, Source as SourceRow } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import type { Copy } from "#platform/warehouse/copy-table";
import { CorralError } from "#shared/errors";
import type { Notice } from "#shared/notices";
import type { Placeholders } from "../connectors/placeholders";
import type { Rejection } from "../sources/origins/stream";
import { inboxOf } from "./kafka-position";

export const REJECTIONS_KEPT = 100;
export const COMPARE_EVERY_MS = 60 * 60_000;

const LISTED = [
  "import.rejectedRows",
  "import.withdrawalsKept",
  "match.unmatched",
  "match.ambiguous",
  "match.conflicting",
];

/** One run of a source's load. */
export interface Load {
  readonly jobId: string;
  readonly startedAt: Date;
  /** For a source that adds up: whether to make its copy anew. */
  readonly isReload: boolean;
  readonly window: RunWindow;
  readonly placeholders: Placeholders;
  /** What its data is complete up to. */
  readonly watermark: Date;
}

/** What publishing has found, and has to be remembered with it. */
export interface LoadOutcome {
  readonly rejected: number;
  readonly warnings: readonly Notice[];
  /** Of a matched source, to be kept with its copy. */
  readonly links?: Copy["links"];
  readonly data?: Prisma.SourceUpdateManyMutationInput;
}

export async function recordRejections(
  db: Transaction,
  sourceId: string,
  rejections: readonly Rejection[],
): Promise<void> {
  if (rejections.length === 0) return;
  await db.sourceRejection.createMany({
    data: rejections
      .slice(-REJECTIONS_KEPT)
      .map(({ reason, ...rest }) => ({ ...rest, sourceId, reason: toJson(reason) })),
  });
  const [oldest] = await db.sourceRejection.findMany({
    where: { sourceId },
    orderBy: { id: "desc" },
    skip: REJECTIONS_KEPT,
    take: 1,
  });
  if (oldest) await db.sourceRejection.deleteMany({ where: { sourceId, id: { lte: oldest.id } } });
}

/** A stream's updates have no result to read, so the consents that were not loaded are listed here too. */
export function rejectionsOf({ warnings }: LoadOutcome): Rejection[] {
  return warnings
    .filter(({ code }) => LISTED.includes(code))
    .map((reason) => ({
      place: "",
      count: Number(reason.params.rows ?? reason.params.users),
      reason,
    }));
}

/** Part of the transaction that publishes the load. Refuses if the source has changed meanwhile. */
export async function recordLoad(
  transaction: Transaction,
  { id, revision, watermark }: SourceRow,
  load: Load,
  changes: number,
  outcome: LoadOutcome,
): Promise<void> {
  const now = new Date();
  const { count } = await transaction.source.updateMany({
    where: { id, revision, jobId: load.jobId },
    data: {
      loadedAt: now,
      problem: toJson(null),
      comparison: toJson(null),
      compareAt: new Date(now.getTime() + COMPARE_EVERY_MS),
      watermark: watermark && watermark > load.watermark ? watermark : load.watermark,
      changes: { increment: changes },
      rate: (1000 * changes) / Math.max(1, now.getTime() - load.startedAt.getTime()),
      rejected: { increment: outcome.rejected },
      ...outcome.data,
    },
  });
  if (count === 0) throw new CorralError("source.superseded");
  await recordRejections(transaction, id, rejectionsOf(outcome));
}

/** Whoever follows it can write no more, and it goes on only after a load. */
export async function forgetPosition(transaction: Transaction, source: SourceRow): Promise<void> {
  const inbox = inboxOf(source);
  if (inbox !== undefined) await retireAllocation(transaction, inbox);
  await transaction.source.updateMany({
    where: { id: source.id },
    data: { position: toJson(null), follower: null, leaseUntil: null },
  });
}

/** A follower that has been held waits a while, and a new one tries to publish at once. */
export async function retryHeldStreams(transaction: Transaction): Promise<void> {
  await transaction.source.updateMany({
    where: { problem: { path: ["state"], equals: "held" } },
    data: { follower: null, leaseUntil: null },
  });
}
