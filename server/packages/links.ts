import { recordAudit } from "../audit/record";
import { type Actor, requireScope } from "../auth/actor";
import { toStorableText } from "../db/json";
import { CorralError } from "../shared/errors";
import type { Link, LinkRequest } from "../shared/packages";
import type { Stores } from "../stores";
import { scopesToExport } from "./access";
import { readPackage } from "./read";
import { createToken } from "./tokens";

async function readLink(
  stores: Stores,
  actor: Actor,
  packageId: string,
  linkId: string,
): Promise<Link> {
  const link = (await readPackage(stores, actor, packageId)).links.find(({ id }) => id === linkId);
  if (!link) throw new CorralError("link.notFound");
  return link;
}

export async function createLink(
  stores: Stores,
  actor: Actor,
  request: LinkRequest,
): Promise<Link> {
  const target = await readPackage(stores, actor, request.id);
  for (const scope of scopesToExport(target)) requireScope(actor, scope);
  if (target.state !== "ready") throw new CorralError("package.notReady");

  const after = {
    packageId: target.id,
    name: toStorableText(request.name),
    expiresAt: new Date(Date.now() + request.expiresInHours * 3_600_000),
  };
  const linkId = await stores.db.$transaction(async (transaction) => {
    const { id } = await transaction.packageLink.create({
      data: { ...after, ...createToken(stores.settings.secret) },
    });
    await recordAudit(transaction, actor, {
      action: "link.create",
      subjectType: "link",
      subjectId: id,
      after: { ...after, audienceName: target.audienceName },
    });
    return id;
  });
  return readLink(stores, actor, target.id, linkId);
}

export async function revokeLink(
  stores: Stores,
  actor: Actor,
  packageId: string,
  linkId: string,
): Promise<Link> {
  const { id } = await readLink(stores, actor, packageId, linkId);
  await stores.db.$transaction(async (transaction) => {
    const { count } = await transaction.packageLink.updateMany({
      where: { id, revokedAt: null },
      data: { revokedAt: new Date() },
    });
    if (count > 0)
      await recordAudit(transaction, actor, {
        action: "link.revoke",
        subjectType: "link",
        subjectId: id,
      });
  });
  return readLink(stores, actor, packageId, linkId);
}
