import { z } from "zod";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { JobContext } from "#kernel/jobs/context";
import { defineJob } from "#kernel/jobs/define";
import { commitJobs, enqueueJob } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { lastWindow, type RunWindow, storedWindowSchema } from "#kernel/tasks/windows";
import type { Source as SourceRow } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { isStream, isWindowed } from "#shared/origins";
import { placeholdersOf } from "../connectors/placeholders";
import { definitionOf, findSource, isLoading, isRemote, lockSource } from "../source-records/read";
import { forgetPosition } from "../source-records/record";
import { loadRemote } from "./load-remote";
import { loadWarehouse } from "./load-warehouse";

const inputSchema = z.object({
  sourceId: z.string(),
  /** Unset, it is the last one that has ended. */
  window: storedWindowSchema.optional(),
  reload: z.boolean().optional(),
});

async function loadSource(
  context: JobContext,
  input: z.infer<typeof inputSchema>,
): Promise<unknown> {
  const { stores, jobId } = context;
  // An old job that is retried becomes the latest load again.
  const source = await stores.db.$transaction(async (transaction) => {
    await takeOver(transaction, await lockSource(transaction, input.sourceId), jobId);
    return findSource(transaction, input.sourceId);
  });
  const definition = definitionOf(source);
  const { origin, mapping, cron } = definition;
  const { timeZone } = (await stores.catalog.read()).workspace;
  const startedAt = new Date();
  const window = input.window ?? lastWindow(cron, timeZone, startedAt);
  const load = {
    jobId,
    startedAt,
    isReload: input.reload ?? false,
    window,
    placeholders: placeholdersOf(window, timeZone),
    watermark: isWindowed(origin) ? window.end : startedAt,
  };
  if (isRemote(definition)) return loadRemote(context, source, definition, load);
  if (origin.type !== "warehouse" || mapping.type !== "users")
    throw new CorralError("source.onlyUsers");
  return loadWarehouse(context, source, origin, mapping, load);
}

export const loadSourceJob = defineJob({
  kind: "load-source",
  lane: "bulk",
  scope: "imports:write",
  input: inputSchema,
  run: loadSource,
});

async function takeOver(transaction: Transaction, source: SourceRow, jobId: string): Promise<void> {
  const isFollowed = isStream(definitionOf(source).origin);
  if (isFollowed) await forgetPosition(transaction, source);
  await transaction.source.update({
    where: { id: source.id },
    data: { jobId, problem: toJson(null), paused: isFollowed ? false : undefined },
  });
}

/** A stream stops until the load has been published. */
export async function enqueueLoad(
  transaction: Transaction,
  actor: Actor,
  reference: string,
  { window, reload }: { window?: RunWindow; reload?: boolean | undefined } = {},
): Promise<{ jobId: string }> {
  const source = await lockSource(transaction, reference);
  const { id: sourceId, name } = source;
  if (await isLoading(transaction, source))
    throw new CorralError("source.alreadyLoading", { name });
  const input = { sourceId, reload, window: window && storedWindowSchema.encode(window) };
  const job = await enqueueJob(transaction, actor, loadSourceJob, input, name);
  await takeOver(transaction, source, job.jobId);
  await recordAudit(transaction, actor, {
    action: "source.load",
    subjectId: sourceId,
    after: job,
  });
  return job;
}

export async function startSourceLoad(
  stores: Stores,
  actor: Actor,
  reference: string,
  reload?: boolean,
): Promise<{ jobId: string }> {
  return commitJobs(stores, (transaction) =>
    enqueueLoad(transaction, actor, reference, { reload }),
  );
}
