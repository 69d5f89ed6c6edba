import type { Actor } from "#kernel/actor/actor";
import { seal } from "#kernel/actor/sealing";
import { hashToken, randomToken } from "#kernel/actor/tokens";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import { toStorableText } from "#platform/db/json";
import { CorralError } from "#shared/errors";
import type { Format, Link, LinkRequest, Package, Paging, PullList } from "#shared/packages";
import { readOutput } from "../deliveries/read";
import { readPackage } from "../packages/read";
import { requireContents, requireExport } from "../snapshots/access";
import { doubtAll, lockLink } from "./holdings";

/** A fixed package, or the latest of an output. */
export type Target = { packageId: string } | { outputId: string };

type Found = Format &
  Pick<Package, "id" | "audienceId" | "audienceName" | "links"> & { state?: Package["state"] };

function readTarget(stores: Stores, actor: Actor, target: Target): Promise<Found> {
  return "packageId" in target
    ? readPackage(stores, actor, target.packageId)
    : readOutput(stores, actor, target.outputId);
}

/** A link is read through its package or output, which the actor must be allowed to see. */
async function readLink(
  stores: Stores,
  actor: Actor,
  id: string,
): Promise<{ link: Link; found: Found }> {
  const row = await stores.db.packageLink.findUnique({ where: { id: toStorableText(id) } });
  const target = row?.packageId
    ? { packageId: row.packageId }
    : row?.outputId && { outputId: row.outputId };
  if (!target) throw new CorralError("link.notFound");
  const found = await readTarget(stores, actor, target);
  const link = found.links.find((candidate) => candidate.id === id);
  if (!link) throw new CorralError("link.notFound");
  return { link, found };
}

export async function createLink(
  stores: Stores,
  actor: Actor,
  target: Target,
  request: LinkRequest,
): Promise<Link> {
  const found = await readTarget(stores, actor, target);
  await requireContents(stores, actor, found);
  if (found.state === "expired" || found.state === "stale")
    throw new CorralError(`package.${found.state}`);
  if (found.state === "building" || found.state === "failed")
    throw new CorralError("package.notReady");

  const { expiresInHours, userName } = request;
  const after = {
    ...target,
    userName,
    name: toStorableText(request.name),
    expiresAt: expiresInHours === null ? null : new Date(Date.now() + expiresInHours * 3_600_000),
  };
  const sealed = (text: string): string => seal(stores.settings.secret, "package links", text);
  const token = randomToken();
  const password = userName && randomToken();
  const secrets = {
    tokenHash: hashToken(token),
    tokenEncrypted: sealed(token),
    passwordHash: password && hashToken(password),
    passwordEncrypted: password && sealed(password),
  };
  const linkId = await stores.db.$transaction(async (transaction) => {
    const { id } = await transaction.packageLink.create({ data: { ...after, ...secrets } });
    await recordAudit(transaction, actor, {
      action: "link.create",
      subjectId: id,
      after: { ...after, audienceId: found.audienceId, audienceName: found.audienceName },
    });
    return id;
  });
  return (await readLink(stores, actor, linkId)).link;
}

export async function revokeLink(stores: Stores, actor: Actor, id: string): Promise<Link> {
  const { link, found } = await readLink(stores, actor, id);
  requireExport(actor, found);
  await stores.db.$transaction(async (transaction) => {
    const { count } = await transaction.packageLink.updateMany({
      where: { id, revokedAt: null },
      data: { revokedAt: new Date() },
    });
    if (count === 0) return;
    await recordAudit(transaction, actor, {
      action: "link.revoke",
      subjectId: id,
      before: { name: link.name, audienceId: found.audienceId },
    });
  });
  return (await readLink(stores, actor, id)).link;
}

/** The next add file holds everything. The remove file goes back as far as the record does. */
export async function resendLink(stores: Stores, actor: Actor, id: string): Promise<Link> {
  const { link, found } = await readLink(stores, actor, id);
  requireExport(actor, found);
  if (link.state !== "active") throw new CorralError(`link.${link.state}`);
  await stores.db.$transaction(async (transaction) => {
    const { outputId } = await lockLink(transaction, id);
    if (outputId === null) throw new CorralError("link.noChanges");
    await doubtAll(transaction, id);
    await recordAudit(transaction, actor, {
      action: "link.resend",
      subjectId: id,
      after: { name: link.name, audienceId: found.audienceId },
    });
  });
  return (await readLink(stores, actor, id)).link;
}

export async function listPulls(
  stores: Stores,
  actor: Actor,
  { id, limit, offset }: Paging & { id: string },
): Promise<PullList> {
  const { link } = await readLink(stores, actor, id);
  const rows = await stores.db.packagePull.findMany({
    where: { linkId: id },
    orderBy: { pulledAt: "desc" },
    take: limit,
    skip: offset,
  });
  return {
    total: link.pulls,
    pulls: rows.map((row) => ({
      ...row,
      start: Number(row.start),
      end: Number(row.end),
      pulledAt: row.pulledAt.toISOString(),
    })),
  };
}
