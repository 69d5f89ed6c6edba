// What each consumer has. A holding is a set of lines that a link's consumer has, or may have. Its IDs lie between the
// intersection and the union of the link's current holdings. While none of those is certain, it may have nothing at all.
import type { Holding, PackageLink, Package as PackageRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";

export const CURRENT = { replacedAt: null };

/** How many earlier states are kept, for a consumer whose pull turns out to have failed. */
const STATES_KEPT = 3;

/** Holds the link's row until the commit. */
export function lockLink(transaction: Transaction, id: string): Promise<PackageLink> {
  return transaction.packageLink.update({ where: { id }, data: { revision: { increment: 0 } } });
}

export function listHoldings(transaction: Transaction, linkId: string): Promise<Holding[]> {
  return transaction.holding.findMany({ where: { linkId, ...CURRENT } });
}

async function hold(
  transaction: Transaction,
  key: { linkId: string; linesId: number },
  certain: boolean,
): Promise<void> {
  await transaction.holding.upsert({
    where: { linkId_linesId: key },
    create: { ...key, certain },
    update: { certain, ...CURRENT },
  });
}

/** Raises the link's revision, so that pulls under way and changes already written no longer settle it. */
async function startAfresh(transaction: Transaction, linkId: string): Promise<void> {
  await transaction.packagePull.updateMany({
    where: { linkId, pending: true },
    data: { pending: false },
  });
  await transaction.packageLink.update({
    where: { id: linkId },
    data: { revision: { increment: 1 } },
  });
}

/** Records that the consumer may now have the package's lines. Of the changes already written, only those that lead to them stay valid. */
export async function addDoubt(
  transaction: Transaction,
  link: PackageLink,
  { linesId }: Pick<PackageRow, "linesId">,
): Promise<void> {
  if (link.outputId === null || linesId === null) return;
  const linkId = link.id;
  const revision = link.revision + 1;
  if ((await transaction.holding.count({ where: { linkId, linesId, ...CURRENT } })) > 0) return;
  await hold(transaction, { linkId, linesId }, false);
  await transaction.packageLink.update({ where: { id: linkId }, data: { revision } });
  await transaction.changeSet.updateMany({
    where: { linkId, targetId: linesId, revision: link.revision },
    data: { revision },
  });
}

/** Records the lines that were cut from a file on its way out, so that they are added if their users opt in again. */
export async function addGaps(
  transaction: Transaction,
  linkId: string,
  { linesId }: Pick<PackageRow, "linesId">,
  gaps: readonly number[],
): Promise<void> {
  if (linesId === null || gaps.length === 0) return;
  const where = { linkId, linesId };
  const held = await transaction.holding.findFirst({ where });
  const data = { gaps: [...new Set([...(held?.gaps ?? []), ...gaps])] };
  await transaction.holding.updateMany({ where, data });
}

export async function closeGaps(
  transaction: Transaction,
  linkId: string,
  { linesId }: PackageRow,
): Promise<void> {
  if (linesId === null) return;
  await transaction.holding.updateMany({ where: { linkId, linesId }, data: { gaps: [] } });
}

/** Records that the consumer has exactly these lines, or nothing if `linesId` is null. */
export async function settle(
  transaction: Transaction,
  { id: linkId, outputId }: PackageLink,
  linesId: number | null,
): Promise<void> {
  await startAfresh(transaction, linkId);
  if (outputId === null) return;
  await transaction.holding.updateMany({
    where: { linkId, ...CURRENT },
    data: { replacedAt: new Date() },
  });
  if (linesId !== null) await hold(transaction, { linkId, linesId }, true);
  const states = await transaction.holding.groupBy({
    by: ["replacedAt"],
    where: { linkId, replacedAt: { not: null } },
    orderBy: { replacedAt: "desc" },
  });
  const tooOld = states[STATES_KEPT]?.replacedAt;
  if (tooOld)
    await transaction.holding.deleteMany({ where: { linkId, replacedAt: { lte: tooOld } } });
}

/** Records that the consumer may still have what it had `before`, what is on record now, or a mix of the two. */
export async function unsettle(
  transaction: Transaction,
  linkId: string,
  before: readonly Holding[],
): Promise<void> {
  await startAfresh(transaction, linkId);
  const { count } = await transaction.holding.updateMany({
    where: { linkId, linesId: { in: before.map(({ linesId }) => linesId) } },
    data: CURRENT,
  });
  for (const held of before) await addGaps(transaction, linkId, held, held.gaps);
  const stillCertain = count === before.length ? before.filter(({ certain }) => certain) : [];
  await transaction.holding.updateMany({
    where: { linkId, linesId: { notIn: stillCertain.map(({ linesId }) => linesId) } },
    data: { certain: false },
  });
}

/** Records that nothing is certain, as far back as the record goes, since any pull may be the lost one. */
export async function doubtAll(transaction: Transaction, linkId: string): Promise<void> {
  const kept = await transaction.holding.findMany({ where: { linkId } });
  const doubted = kept.map((held) => ({ ...held, certain: false }));
  await unsettle(transaction, linkId, doubted);
}

/** Takes the consumer's word for the edition that it has. 0 stands for nothing. */
export async function restate(
  transaction: Transaction,
  linkId: string,
  edition: number,
): Promise<void> {
  const link = await lockLink(transaction, linkId);
  const [held, another] = await listHoldings(transaction, linkId);
  if (edition === 0) return held && settle(transaction, link, null);
  if (held?.linesId === edition && held.certain && !another) return;
  const known = await transaction.allocation.count({
    where: {
      id: edition,
      OR: [
        { holdings: { some: { linkId } } },
        { packages: { some: { outputId: link.outputId } } },
        { trim: { package: { outputId: link.outputId } } },
      ],
    },
  });
  if (known === 0) throw new CorralError("link.sinceGone", { edition: String(edition) });
  await settle(transaction, link, edition);
}
