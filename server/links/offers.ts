// Which files a link's path stands for.
import type { ChangeSet, PackageLink, Package as PackageRow } from "../db/generated/client";
import { storedFilesSchema } from "../packages/files/store";
import { findLatestPackage } from "../packages/latest";
import { isServable } from "../packages/read";
import { CorralError } from "../shared/errors";
import type { Stores } from "../stores";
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

function offerOfPackage(target: PackageRow): Offer {
  return {
    target,
    edition: target.edition ?? 0,
    files: storedFilesSchema.parse(target.files),
    isChanges: false,
  };
}

function offerOfChanges(target: PackageRow, { linesId, since, add, remove }: ChangeSet): Offer {
  return {
    target,
    edition: linesId,
    files: [add, remove].flatMap((files) => storedFilesSchema.parse(files)),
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
  const target = await requireServable(
    stores,
    link.outputId
      ? await findLatestPackage(stores.db, link.outputId)
      : await stores.db.package.findUnique({ where: { id: link.packageId ?? "" } }),
  );
  if (wantsChanges && since !== undefined)
    await stores.db.$transaction((transaction) => restate(transaction, link.id, since));
  return wantsChanges
    ? offerOfChanges(target, await findChanges(stores, link.id, target))
    : offerOfPackage(target);
}

/** A manifest names its edition in each address, so that a run between two downloads cannot mix files. */
export async function findEdition(
  stores: Stores,
  link: PackageLink,
  edition: number,
): Promise<Offer> {
  const changes = await stores.db.changeSet.findFirst({
    where: { linesId: edition, linkId: link.id },
    include: { package: true },
  });
  if (changes) return offerOfChanges(await requireServable(stores, changes.package), changes);
  const owner = link.outputId ? { outputId: link.outputId } : { id: link.packageId ?? "" };
  const target = await stores.db.package.findFirst({ where: { edition, ...owner } });
  if (!target) throw new CorralError("link.editionGone");
  return offerOfPackage(await requireServable(stores, target));
}
