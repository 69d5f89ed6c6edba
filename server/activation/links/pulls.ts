import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import type { Holding, PackageLink, Package as PackageRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { log } from "#platform/runtime/log";
import { formatSchema } from "#shared/packages";
import type { StoredFile } from "../packages/files/store";
import type { Span } from "../packages/send-file";
import { addDoubt, addGaps, closeGaps, listHoldings, lockLink, settle, unsettle } from "./holdings";

/** Files that bring a consumer to a package: its own, or a set of changes. */
export interface Offer {
  readonly target: PackageRow;
  readonly edition: number;
  readonly files: readonly StoredFile[];
  /** The opt-outs that the files are known to honour. */
  readonly optOutState: string | null;
  readonly isChanges: boolean;
  /** The edition that the changes start from, if that is known. */
  readonly since?: number | null;
}

async function hasAll(
  transaction: Transaction,
  linkId: string,
  { edition, files }: Offer,
): Promise<boolean> {
  const pulls = await transaction.packagePull.findMany({
    where: { linkId, edition, pending: true, finished: true },
    orderBy: { start: "asc" },
  });
  const covered = new Map<string, number>();
  for (const { fileName, start, end } of pulls) {
    const upTo = covered.get(fileName) ?? 0;
    if (start <= upTo) covered.set(fileName, Math.max(upTo, Number(end)));
  }
  return files.every(({ name, lines, bytes }) => lines === 0 || covered.get(name) === bytes);
}

async function finishPull(
  transaction: Transaction,
  linkId: string,
  pullId: string,
  offer: Offer,
  leavesNoGaps: boolean,
): Promise<void> {
  // The link may have been deleted while its file was on the way.
  if ((await transaction.packageLink.count({ where: { id: linkId } })) === 0) return;
  const link = await lockLink(transaction, linkId);
  const { pending } = await transaction.packagePull.update({
    where: { id: pullId },
    data: { finished: true },
  });
  const current = { linesId: offer.edition, revision: link.revision };
  const leadsThere =
    !offer.isChanges || (await transaction.changeSet.count({ where: current })) > 0;
  if (pending && leadsThere && (await hasAll(transaction, linkId, offer))) {
    await settle(transaction, link, offer.target.linesId);
    if (leavesNoGaps) await closeGaps(transaction, linkId, offer.target);
    await transaction.packageLink.update({
      where: { id: linkId },
      data: { completedAt: new Date() },
    });
  } else {
    // Another pull may have settled the link while this one was under way.
    await addDoubt(transaction, link, offer.target);
  }
}

/** Takes back the end of a pull whose bytes did not arrive after all. */
async function undoPull(
  transaction: Transaction,
  pullId: string,
  { id: linkId, completedAt }: PackageLink,
  holdings: readonly Holding[],
): Promise<void> {
  if ((await transaction.packageLink.count({ where: { id: linkId } })) === 0) return;
  await lockLink(transaction, linkId);
  const { pending } = await transaction.packagePull.update({
    where: { id: pullId },
    data: { finished: false },
  });
  if (pending) return;
  await unsettle(transaction, linkId, holdings);
  await transaction.packageLink.update({ where: { id: linkId }, data: { completedAt } });
}

/**
 * Whether a range would continue a download of another edition. The join could make an ID of two halves,
 * and so name a stranger. A ZIP or Parquet file that is joined so cannot be read at all.
 */
export async function continuesAnother(
  { db }: Stores,
  linkId: string,
  { edition }: Offer,
  { fileName, start }: Span & { fileName: string },
): Promise<boolean> {
  if (start === 0 || !/\.(txt|csv)$/.test(fileName)) return false;
  const last = await db.packagePull.findFirst({
    where: { linkId, fileName },
    orderBy: { pulledAt: "desc" },
  });
  return last?.pending === true && last.edition !== edition;
}

/** Records that a pull has begun. Returns what records its end, which `lost` prevents or takes back. */
export async function beginPull(
  { db }: Stores,
  { id: linkId, name }: PackageLink,
  offer: Offer,
  pull: Span & { fileName: string; userAgent: string },
  gaps: readonly number[],
  lost: AbortSignal,
): Promise<() => Promise<void>> {
  const { target, edition } = offer;
  const { audienceId, audienceName } = target;
  const { preset, idType, hash, moreIds } = formatSchema.parse(target.format);
  const puller: Actor = { id: linkId, name, kind: "link", scopes: [] };
  const { id, link, holdings } = await db.$transaction(async (transaction) => {
    const link = await lockLink(transaction, linkId);
    await addDoubt(transaction, link, target);
    await addGaps(transaction, linkId, target, gaps);
    await transaction.packagePull.updateMany({
      where: { linkId, pending: true, edition: { not: edition } },
      data: { pending: false },
    });
    await transaction.package.updateMany({
      where: { id: target.id, takenAt: null },
      data: { takenAt: new Date() },
    });
    await recordAudit(transaction, puller, {
      action: "package.pull",
      subjectId: target.id,
      after: { audienceId, audienceName, preset, idType, hash, moreIds, ...pull },
    });
    const { id } = await transaction.packagePull.create({ data: { linkId, edition, ...pull } });
    return { id, link, holdings: await listHoldings(transaction, linkId) };
  });
  // Only a single whole pull is known to be complete. Of several, an earlier one may have had lines cut out.
  const leavesNoGaps =
    gaps.length === 0 &&
    offer.files.every(
      ({ name, lines, bytes }) =>
        lines === 0 || (name === pull.fileName && pull.end - pull.start === bytes),
    );
  return async () => {
    if (lost.aborted) return;
    await db.$transaction((transaction) =>
      finishPull(transaction, linkId, id, offer, leavesNoGaps),
    );
    const undo = (): Promise<void> =>
      db
        .$transaction((transaction) => undoPull(transaction, id, link, holdings))
        .catch((error: unknown) => log.warn({ err: error, linkId }, "A failed pull still counts"));
    if (lost.aborted) await undo();
    else lost.addEventListener("abort", undo);
  };
}
