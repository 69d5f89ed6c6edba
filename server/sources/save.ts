import { isDeepStrictEqual } from "node:util";
import { recordAudit } from "../audit/record";
import type { Actor } from "../auth/actor";
import { changeCatalog } from "../catalog/change";
import type { Source as SourceRow } from "../db/generated/client";
import { toJson } from "../db/json";
import type { Transaction } from "../db/types";
import { refuseTaken } from "../db/unique";
import { refuseIfRulesNeed } from "../events/lookups";
import { refuseIfMetricsNeed } from "../metrics/inputs";
import { CorralError, isCorralError } from "../shared/errors";
import { isStream } from "../shared/origins";
import type { Source, SourceDefinition, SourceMapping } from "../shared/sources";
import { foldName } from "../shared/text";
import type { Stores } from "../stores";
import { retireVersion } from "../versions/draft";
import { settleDefinition } from "./check";
import { copyOf } from "./copies/copy";
import { releaseOrigin } from "./origins/follow";
import { definitionOf, describeSource, findSource, lockSource } from "./read";
import { forgetPosition } from "./record";

function lookupOf(mapping: SourceMapping): string | null {
  return mapping.type === "lookup" ? mapping.table : null;
}

/** A name, a schedule and a ready check have no bearing on what is loaded. */
function loadsAlike(left: SourceDefinition, right: SourceDefinition): boolean {
  const essence = ({ origin, mapping }: SourceDefinition): unknown =>
    toJson([{ ...origin, ready: null }, mapping]);
  return isDeepStrictEqual(essence(left), essence(right));
}

/** Stops the stream, and frees what it holds at its origin. If that fails, the source stays, paused. */
async function letGo(stores: Stores, { id, name }: SourceRow, mayFail: boolean): Promise<void> {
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
  await releaseOrigin(stores, source).catch((cause: unknown) => {
    if (!isCorralError(cause)) throw cause;
    if (!mayFail)
      throw new CorralError("source.notReleased", { name, reason: cause.message }, { cause });
  });
}

/** Creates a source, or with a `reference` replaces that one's definition. Neither loads it. */
export async function saveSource(
  stores: Stores,
  actor: Actor,
  given: SourceDefinition,
  reference?: string,
): Promise<Source> {
  const { db } = stores;
  const definition = await settleDefinition(stores, given);
  const { name, mapping } = definition;
  const lookup = lookupOf(mapping);
  const current = reference === undefined ? undefined : await findSource(db, reference);
  const before = current && definitionOf(current);
  if (before && (before.mapping.type !== mapping.type || current.lookup !== lookup)) {
    throw new CorralError("source.targetChange");
  }
  const others = { id: { not: current?.id } };
  if (lookup !== null && (await db.source.count({ where: { lookup, ...others } })) > 0) {
    throw new CorralError("source.lookupTaken", { table: lookup });
  }
  if ((await db.source.count({ where: { foldedName: foldName(name), ...others } })) > 0) {
    throw new CorralError("source.nameTaken", { name });
  }
  const isAlike = before && loadsAlike(before, definition);
  if (current && !isAlike) await letGo(stores, current, false);

  const data = { ...definition, lookup, foldedName: foldName(name), updatedAt: new Date() };
  const saving = db.$transaction(async (transaction) => {
    if (current && !isAlike)
      await forgetPosition(transaction, await lockSource(transaction, current.id));
    const changed = {
      revision: { increment: 1 },
      problem: toJson(null),
      paused: current?.paused && current.problem === null,
    };
    const source = current
      ? await transaction.source.update({
          where: { id: current.id },
          data: { ...data, ...(!isAlike && changed) },
        })
      : await transaction.source.create({ data: { ...data, createdBy: actor.name } });
    await recordAudit(transaction, actor, {
      action: current ? "source.update" : "source.create",
      subjectType: "source",
      subjectId: source.id,
      before,
      after: definition,
    });
    return source;
  });
  return describeSource(db, await saving.catch(refuseTaken("source.nameTaken", { name })));
}

/** Its tags and events stay as they are, and a load under way publishes nothing. A lookup table goes with it. */
export async function deleteSource(
  stores: Stores,
  actor: Actor,
  reference: string,
  force = false,
): Promise<{ id: string }> {
  const found = await findSource(stores.db, reference);
  const catalog = await stores.catalog.read();
  const refuseInUse = async (db: Transaction): Promise<void> => {
    if (found.lookup === null) return;
    await refuseIfRulesNeed(db, catalog, found.lookup);
    await refuseIfMetricsNeed(db, found.lookup);
  };
  // Also asked first, since letting go of the origin cannot be undone.
  await refuseInUse(stores.db);
  await letGo(stores, found, force);
  return changeCatalog(stores, async (transaction) => {
    await refuseInUse(transaction);
    const source = await lockSource(transaction, found.id);
    const copy = copyOf(source);
    if (copy) await retireVersion(transaction, copy.version);
    await forgetPosition(transaction, source);
    await transaction.source.delete({ where: { id: source.id } });
    await recordAudit(transaction, actor, {
      action: "source.delete",
      subjectType: "source",
      subjectId: source.id,
      before: definitionOf(source),
    });
    return { id: source.id };
  });
}
