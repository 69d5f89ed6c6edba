import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { commitJobs } from "#kernel/jobs/enqueue";
import type { Stores } from "#kernel/stores";
import { toJson } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import { isStream } from "#shared/origins";
import type { Source } from "#shared/sources";
import {
  definitionOf,
  describeSource,
  findSource,
  isLoading,
  lockSource,
} from "../source-records/read";
import { enqueueLoad } from "./job";
import { releaseOrigin } from "./origins/follow";

/** A paused stream keeps its place, and a paused batch source is passed over by the scheduler. */
export async function setPaused(
  stores: Stores,
  actor: Actor,
  reference: string,
  paused: boolean,
): Promise<Source> {
  const source = await commitJobs(stores, async (transaction) => {
    const source = await lockSource(transaction, reference);
    const { id, name, position } = source;
    const isFollowed = isStream(definitionOf(source).origin);
    const isBusy = await isLoading(transaction, source);
    if (isFollowed && isBusy && paused) throw new CorralError("source.alreadyLoading", { name });
    await transaction.source.update({
      where: { id },
      data: {
        paused,
        follower: null,
        leaseUntil: null,
        problem: paused ? undefined : toJson(null),
      },
    });
    await recordAudit(transaction, actor, {
      action: paused ? "source.pause" : "source.resume",
      subjectId: id,
      after: { name },
    });
    if (!paused && isFollowed && !isBusy && position === null)
      await enqueueLoad(transaction, actor, id);
    return source;
  });
  if (paused && definitionOf(source).origin.type === "kafka") await releaseOrigin(stores, source);
  return describeSource(stores.db, await findSource(stores.db, source.id));
}
