// What each consumer has. Its IDs lie between the intersection and the union of the link's holdings,
// and while none of those is certain it may have nothing at all.
import { recordAudit } from "../audit/record";
import type { Actor } from "../auth/actor";
import type { PackageLink, Package as PackageRow } from "../db/generated/client";
import type { Transaction } from "../db/types";
import type { StoredFile } from "../packages/files/store";
import { formatSchema } from "../shared/packages";
import type { Stores } from "../stores";
import type { Span } from "./send-file";

/** Files that bring a consumer to a package: its own, or a set of changes. */
export interface Offer {
  readonly target: PackageRow;
  readonly edition: number;
  readonly files: readonly StoredFile[];
  readonly isChanges: boolean;
}

/** Holds the link's row until the commit. */
export function lockLink(transaction: Transaction, id: string): Promise<PackageLink> {
  return transaction.packageLink.update({ where: { id }, data: { generation: { increment: 0 } } });
}

/** The changes that lead to these same lines stay right, but no others do. */
async function addDoubt(
  transaction: Transaction,
  link: PackageLink,
  { id: packageId, linesId }: PackageRow,
): Promise<void> {
  if (link.outputId === null || linesId === null) return;
  const [linkId, generation] = [link.id, link.generation + 1];
  const { count } = await transaction.holding.createMany({
    data: { linkId, linesId, certain: false },
    skipDuplicates: true,
  });
  if (count === 0) return;
  await transaction.packageLink.update({ where: { id: linkId }, data: { generation } });
  await transaction.changeSet.updateMany({
    where: { linkId, packageId, generation: link.generation },
    data: { generation },
  });
}

export async function settle(
  transaction: Transaction,
  link: PackageLink,
  { linesId }: PackageRow,
): Promise<void> {
  const linkId = link.id;
  await transaction.packagePull.updateMany({
    where: { linkId, pending: true },
    data: { pending: false },
  });
  await transaction.packageLink.update({
    where: { id: linkId },
    data: { generation: { increment: 1 } },
  });
  if (link.outputId === null || linesId === null) return;
  await transaction.holding.deleteMany({ where: { linkId } });
  await transaction.holding.create({ data: { linkId, linesId, certain: true } });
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
): Promise<void> {
  // The link may have been deleted while its file was on the way.
  if ((await transaction.packageLink.count({ where: { id: linkId } })) === 0) return;
  const link = await lockLink(transaction, linkId);
  const { pending } = await transaction.packagePull.update({
    where: { id: pullId },
    data: { finished: true },
  });
  const current = { linesId: offer.edition, generation: link.generation };
  const leadsThere =
    !offer.isChanges || (await transaction.changeSet.count({ where: current })) > 0;
  if (pending && leadsThere && (await hasAll(transaction, linkId, offer))) {
    await settle(transaction, link, offer.target);
    await transaction.packageLink.update({
      where: { id: linkId },
      data: { completedAt: new Date() },
    });
  } else {
    // Another pull may have settled the link while this one was under way.
    await addDoubt(transaction, link, offer.target);
  }
}

/** Records that a pull has begun. Returns what records its end. */
export async function beginPull(
  { db }: Stores,
  { id: linkId, name }: PackageLink,
  offer: Offer,
  pull: Span & { fileName: string; userAgent: string },
): Promise<() => Promise<void>> {
  const { target, edition } = offer;
  const { audienceId, audienceName } = target;
  const { preset, idType, hash } = formatSchema.parse(target.format);
  const puller: Actor = { id: linkId, name, kind: "link", scopes: [] };
  const { id } = await db.$transaction(async (transaction) => {
    await addDoubt(transaction, await lockLink(transaction, linkId), target);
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
      subjectType: "package",
      subjectId: target.id,
      after: { audienceId, audienceName, preset, idType, hash, ...pull },
    });
    return transaction.packagePull.create({ data: { linkId, edition, ...pull } });
  });
  return () => db.$transaction((transaction) => finishPull(transaction, linkId, id, offer));
}
