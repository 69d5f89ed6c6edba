import type { Actor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import type { Source as SourceRow } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import { CorralError, isCorralError } from "#shared/errors";
import { isStream } from "#shared/origins";
import { definitionOf, isLoading, lockSource } from "../source-records/read";
import { forgetPosition } from "../source-records/record";
import { enqueueLoad } from "./job";
import { releaseOrigin } from "./origins/follow";

/** Stops the stream, and frees what it holds at its origin. If that is refused, it goes on as before. */
export async function letGo(
  stores: Stores,
  { id, name, paused }: SourceRow,
  mayFail: boolean,
): Promise<void> {
  const source = await stores.db.$transaction(async (transaction) => {
    const source = await lockSource(transaction, id);
    if (!isStream(definitionOf(source).origin)) return undefined;
    await transaction.job.updateMany({
      where: { id: source.jobId ?? "", state: { in: ["queued", "running"] } },
      data: { state: "cancelled", step: toJson(null), leaseUntil: null, finishedAt: new Date() },
    });
    return transaction.source.update({ where: { id }, data: { paused: true, follower: null } });
  });
  if (!source?.jobId) return;
  stores.jobs.finished(source.jobId);
  await releaseOrigin(stores, source).catch(async (cause: unknown) => {
    if (!isCorralError(cause)) throw cause;
    if (mayFail) return;
    await stores.db.source.update({ where: { id }, data: { paused } });
    throw new CorralError("source.notReleased", { name, reason: cause.message }, { cause });
  });
}

/** A place in one server's log means nothing in another's, so the connection's streams are loaded anew after `move`. */
export async function movingConnection<Result>(
  stores: Stores,
  actor: Actor,
  connection: string,
  move: () => Promise<Result>,
): Promise<Result> {
  const { db } = stores;
  const using = await db.source.findMany({
    where: { origin: { path: ["connection"], equals: connection } },
  });
  const streams: SourceRow[] = [];
  for (const source of using.filter((each) => isStream(definitionOf(each).origin))) {
    if (source.position !== null || (await isLoading(db, source))) streams.push(source);
  }
  // The old server may well be gone.
  for (const source of streams) await letGo(stores, source, true);
  try {
    return await move();
  } finally {
    for (const { id, paused } of streams) {
      await db.$transaction(async (transaction) => {
        if (paused) await forgetPosition(transaction, await lockSource(transaction, id));
        else await enqueueLoad(transaction, actor, id);
      });
    }
    stores.jobs.wake();
  }
}
