// Which files a link's path stands for.

import type { Stores } from "#kernel/stores";
import type { ChangeSet, PackageLink, Package as PackageRow } from "#platform/db/generated/client";
import { CorralError } from "#shared/errors";
import { storedFilesSchema } from "../packages/files/store";
import { findLatestPackage } from "../packages/latest";
import { isServable } from "../packages/read";
import { findServed, type Served, servedAs } from "../packages/trim/current";
import { findChanges } from "./changes";
import { restate } from "./holdings";
import type { Offer } from "./pulls";

async function requireServable(
  { catalog }: Stores,
  row: PackageRow | null | undefined,
): Promise<PackageRow> {
  if (!row?.builtAt) throw new CorralError("link.notBuilt");
  if (row.expiredAt) throw new CorralError("package.expired");
  if (!isServable(row, (await catalog.read()).workspace.erasures))
    throw new CorralError("link.rebuilding");
  return row;
}

function offerOfPackage(target: Served): Offer {
  return {
    target,
    edition: target.edition ?? 0,
    files: storedFilesSchema.parse(target.files),
    optOutState: target.optOutState,
    isChanges: false,
  };
}

function offerOfChanges(target: Served, changes: ChangeSet): Offer {
  const { linesId, since, add, remove, optOutState } = changes;
  return {
    target,
    edition: linesId,
    files: [add, remove].flatMap((files) => storedFilesSchema.parse(files)),
    optOutState,
    isChanges: true,
    since,
  };
}

export async function findCurrentOffer(
  stores: Stores,
  link: PackageLink,
  wantsChanges: boolean,
  since: number | undefined,
): Promise<Offer> {
  if (wantsChanges && !link.outputId) throw new CorralError("link.noChanges");
  const { id } = await requireServable(
    stores,
    link.outputId
      ? await findLatestPackage(stores.db, link.outputId)
      : await stores.db.package.findUnique({ where: { id: link.packageId ?? "" } }),
  );
  // The consumer's edition is recorded first, since making a new trim may discard the one that it names.
  if (wantsChanges && since !== undefined)
    await stores.db.$transaction((transaction) => restate(transaction, link.id, since));
  const target = await findServed(stores, id);
  return wantsChanges
    ? offerOfChanges(target, await findChanges(stores, link.id, target))
    : offerOfPackage(target);
}

/** One of the link's packages as it was built, or as it was trimmed. */
async function findTarget(stores: Stores, link: PackageLink, edition: number): Promise<Served> {
  const owner = link.outputId ? { outputId: link.outputId } : { id: link.packageId ?? "" };
  const row = await stores.db.package.findFirst({
    where: { ...owner, OR: [{ edition }, { trims: { some: { linesId: edition } } }] },
    include: { trims: { where: { linesId: edition } } },
  });
  if (!row) throw new CorralError("link.editionGone");
  return servedAs(await requireServable(stores, row), row.trims[0]);
}

/** A manifest names its edition in each address, so that a run between two downloads cannot mix files. */
export async function findEdition(
  stores: Stores,
  link: PackageLink,
  edition: number,
): Promise<Offer> {
  const changes = await stores.db.changeSet.findFirst({
    where: { linesId: edition, linkId: link.id },
  });
  const target = await findTarget(stores, link, changes?.targetId ?? edition);
  return changes ? offerOfChanges(target, changes) : offerOfPackage(target);
}
