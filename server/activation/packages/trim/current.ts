// A package is served less whoever has opted out since it was built. That is worked out when it is asked
// for, as of that moment, so no run of opt-outs can keep it from being served.

import { type Run, withRun } from "#engine/layers/run";
import type { SetNode } from "#engine/rules/sets";
import { keepAllocation } from "#kernel/allocations/draft";
import { type StoredSet, storedSetOf } from "#kernel/catalog/catalog";
import { unattended } from "#kernel/jobs/context";
import { Overtaken } from "#kernel/jobs/overtaken";
import type { Stores } from "#kernel/stores";
import { removeLooseFiles } from "#kernel/uploads/loose";
import type { Package as PackageRow, Trim } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { assignedTo, holdoutsToKeep } from "../../snapshots/holdouts";
import { contentsOf, WITH_SOURCES } from "../contents";
import { discardTrims } from "../discard";
import { storedFilesSchema } from "../files/store";
import { findOptOuts, type OptOuts } from "../opt-outs";
import { isServable } from "../read";
import type { Contents } from "../recipients";
import { refreshConsentTags } from "./consent-tags";
import { type Cut, cutFiles } from "./cut";

/** Each trim is a whole copy of the files. The earlier ones are for consumers who are part-way through them. */
const TRIMS_KEPT = 5;

/** A package, with the edition, files and figures of one of its trims if it is served as that. */
export interface Served extends PackageRow {
  readonly builtEdition: number | null;
}

export function servedAs(row: PackageRow, trim?: Trim | null): Served {
  const built = { ...row, builtEdition: row.edition };
  if (!trim) return built;
  const { linesId, optOutState, figures, files } = trim;
  return { ...built, edition: linesId, linesId, optOutState, figures, files };
}

/** Whether files that were written under one state of the opt-outs may be sent under another. */
export function honours(writtenUnder: string | null, { state }: OptOuts): boolean {
  return state === null || state === writtenUnder;
}

/** A merge may have put members of the snapshot into a holdout since the files were written. */
async function findMergedIntoHoldouts(
  run: Run,
  snapshot: StoredSet,
  { heldOut, behind }: Contents,
): Promise<SetNode> {
  const { sets } = run;
  if (sets.grouped === sets.nobody) return sets.nobody;
  const others = await Promise.all(holdoutsToKeep(behind).map((id) => assignedTo(run, id)));
  return sets.and([await run.kept(snapshot), sets.grouped, sets.or([heldOut.users, ...others])]);
}

/** The package as it is now, and the opt-outs that bear on it. */
export async function inspectPackage(
  run: Run,
  id: string,
): Promise<{ row: PackageRow; contents: Contents; optOuts: OptOuts }> {
  const row = await run.stores.db.package.findUnique({ where: { id }, include: WITH_SOURCES });
  if (!row) throw new CorralError("package.notFound");
  if (!row.snapshot || !isServable(row, run.catalog.workspace.erasures)) {
    throw new CorralError("link.rebuilding");
  }
  const { sets } = run;
  const snapshot = storedSetOf(row.snapshot.allocation);
  const contents = await contentsOf(run, row, snapshot, row.snapshot);
  const optOuts = await findOptOuts(
    run,
    contents.format,
    contents.members,
    sets.or([sets.rolledBack(snapshot), await findMergedIntoHoldouts(run, snapshot, contents)]),
  );
  return { row, contents, optOuts };
}

/** Holds the package's row until the commit. */
async function lockEdition(transaction: Transaction, { id, edition }: PackageRow): Promise<void> {
  const where = { id, edition };
  const { count } = await transaction.package.updateMany({ where, data: { edition } });
  if (count === 0) throw new Overtaken();
}

async function makeCurrent(db: Transaction, packageId: string, trim?: Trim | null): Promise<void> {
  const linesId = trim?.linesId ?? 0;
  await db.trim.updateMany({
    where: { packageId, isCurrent: true, linesId: { not: linesId } },
    data: { isCurrent: false, servedAt: new Date() },
  });
  if (!trim || trim.isCurrent) return;
  await db.trim.updateMany({ where: { linesId }, data: { isCurrent: true, servedAt: new Date() } });
}

/** An edition that has the same lines is kept, and only marked as checked. */
async function keepCut(run: Run, row: PackageRow, cut: Cut, state: string): Promise<Served> {
  const { db } = run.stores;
  const { id: packageId } = row;
  const { linesId, checksum, figures } = cut;
  const same = await db.trim.findFirst({ where: { packageId, checksum } });
  const files = cut.dropped > 0 && !same ? await cut.write() : undefined;
  const served = await db.$transaction(async (transaction) => {
    await run.requireNoNewErasure(transaction);
    await lockEdition(transaction, row);
    const checked = { optOutState: state, figures };
    let trim: Trim | undefined;
    if (files) {
      await keepAllocation(transaction, linesId, 0);
      await run.files.keep(transaction);
      trim = await transaction.trim.create({
        data: { ...checked, linesId, packageId, checksum, files, isCurrent: false },
      });
    } else if (same) {
      const where = { linesId: same.linesId };
      [trim] = await transaction.trim.updateManyAndReturn({ where, data: checked });
      if (!trim) throw new Overtaken();
    } else {
      await transaction.package.update({ where: { id: packageId }, data: { optOutState: state } });
    }
    await makeCurrent(transaction, packageId, trim);
    const surplus = await transaction.trim.findMany({
      where: { packageId, isCurrent: false },
      orderBy: { servedAt: "desc" },
      skip: TRIMS_KEPT - 1,
    });
    await discardTrims(transaction, { linesId: { in: surplus.map((each) => each.linesId) } });
    return servedAs({ ...row, optOutState: state }, trim);
  });
  await removeLooseFiles(run.stores);
  return served;
}

async function trimIfNeeded(run: Run, id: string): Promise<Served> {
  const { db } = run.stores;
  const { row, contents, optOuts } = await inspectPackage(run, id);
  const { state } = optOuts;
  if (state === null || honours(row.optOutState, optOuts)) {
    await makeCurrent(db, id);
    return servedAs(row);
  }
  const known = await db.trim.findFirst({ where: { packageId: id, optOutState: state } });
  if (known) {
    await makeCurrent(db, id, known);
    return servedAs(row, known);
  }
  const files = storedFilesSchema.parse(row.files);
  return keepCut(run, row, await cutFiles(run, contents, optOuts, files, true), state);
}

/** By package: the check that is under way, and the one that will follow it. */
const checks = new Map<string, { running: Promise<Served>; next?: Promise<Served> }>();

/**
 * The package less everyone who has opted out by now. A check that is under way began too early to answer
 * for this moment, so all who ask meanwhile share the next one.
 */
export function findServed(stores: Stores, packageId: string): Promise<Served> {
  const check = checks.get(packageId);
  if (check) {
    const again = (): Promise<Served> => findServed(stores, packageId);
    check.next ??= check.running.then(again, again);
    return check.next;
  }
  // Not tied to the request: a consumer that gives up waiting finds the files there when it asks again.
  const running = refreshConsentTags(stores, packageId)
    .then(() => withRun(unattended(stores), (run) => trimIfNeeded(run, packageId)))
    .finally(() => checks.delete(packageId));
  checks.set(packageId, { running });
  return running;
}
