// One-time links. Corral sends no mail, so whoever makes a link hands it over.
import { hashPassword } from "better-auth/crypto";
import type { Actor } from "#kernel/actor/actor";
import { hashToken, randomToken } from "#kernel/actor/tokens";
import { recordAudit } from "#kernel/audit/record";
import type { Stores } from "#kernel/stores";
import type { AccountLink } from "#platform/db/generated/client";
import type { Database, Transaction } from "#platform/db/types";
import type {
  Invitation,
  InvitationDraft,
  IssuedLink,
  LinkOffer,
  Redemption,
} from "#shared/accounts";
import { CorralError } from "#shared/errors";
import type { Role } from "#shared/scopes";
import { changeAccounts, createAccount, readAccount, requireRole } from "./accounts";
import { storePassword } from "./passwords";

const LIFETIME_HOURS = { invitation: 7 * 24, reset: 24 } as const;

async function issueLink(
  transaction: Transaction,
  publicUrl: string,
  actor: Actor,
  offer: LinkOffer,
): Promise<IssuedLink> {
  requireRole(actor, offer.role);
  const token = randomToken();
  await transaction.accountLink.deleteMany({ where: { email: offer.email } });
  const { id, expiresAt } = await transaction.accountLink.create({
    data: {
      ...offer,
      tokenHash: hashToken(token),
      issuerId: actor.accountId,
      createdBy: actor.name,
      expiresAt: new Date(Date.now() + LIFETIME_HOURS[offer.kind] * 3_600_000),
    },
  });
  return { id, url: `${publicUrl}/join?token=${token}`, expiresAt: expiresAt.toISOString() };
}

export function invite(
  { db, settings }: Stores,
  actor: Actor,
  { email, role }: InvitationDraft,
): Promise<IssuedLink> {
  return changeAccounts(db, async (transaction) => {
    if ((await transaction.account.count({ where: { email } })) > 0) {
      throw new CorralError("account.exists", { email });
    }
    const offer = { kind: "invitation", email, role } as const;
    const link = await issueLink(transaction, settings.publicUrl, actor, offer);
    await recordAudit(transaction, actor, {
      action: "invitation.create",
      subjectId: link.id,
      after: { email, role, expiresAt: link.expiresAt },
    });
    return link;
  });
}

/** The present password works until the link is used. */
export function issueReset(
  { db, settings }: Stores,
  actor: Actor,
  id: string,
): Promise<IssuedLink> {
  return changeAccounts(db, async (transaction) => {
    const { name, email, role, active } = await readAccount(transaction, id);
    if (!active) throw new CorralError("account.inactive", { name });
    const offer = { kind: "reset", email, role } as const;
    const link = await issueLink(transaction, settings.publicUrl, actor, offer);
    await recordAudit(transaction, actor, {
      action: "account.issueReset",
      subjectId: id,
      after: { name, expiresAt: link.expiresAt },
    });
    return link;
  });
}

export async function listInvitations(db: Database): Promise<Invitation[]> {
  const rows = await db.accountLink.findMany({
    where: { kind: "invitation" },
    orderBy: { createdAt: "desc" },
  });
  return rows.map(({ id, email, role, createdBy, expiresAt }) => ({
    id,
    email,
    role: role as Role,
    createdBy,
    expiresAt: expiresAt.toISOString(),
  }));
}

export function revokeInvitation(db: Database, actor: Actor, id: string): Promise<{ id: string }> {
  return changeAccounts(db, async (transaction) => {
    const link = await transaction.accountLink.findUnique({ where: { id, kind: "invitation" } });
    if (!link) throw new CorralError("invitation.notFound");
    await transaction.accountLink.delete({ where: { id } });
    await recordAudit(transaction, actor, {
      action: "invitation.revoke",
      subjectId: id,
      before: { email: link.email, role: link.role },
    });
    return { id };
  });
}

async function findLink(db: Transaction, token: string): Promise<AccountLink> {
  const link = await db.accountLink.findUnique({
    where: { tokenHash: hashToken(token), expiresAt: { gt: new Date() } },
  });
  if (!link) throw new CorralError("account.badLink");
  return link;
}

export async function readOffer(db: Database, token: string): Promise<LinkOffer> {
  const { kind, email, role } = await findLink(db, token);
  return { kind, email, role } as LinkOffer;
}

async function noteReset(transaction: Transaction, email: string): Promise<Actor> {
  const { id, name } = await transaction.account.findUniqueOrThrow({ where: { email } });
  const actor: Actor = { id, name, kind: "account", scopes: [] };
  await recordAudit(transaction, actor, {
    action: "account.resetPassword",
    subjectId: id,
    after: { name },
  });
  return actor;
}

/** Uses the link up, and returns the address that the password now belongs to. */
export async function redeemLink(
  db: Database,
  { token, name, password }: Redemption,
): Promise<string> {
  // Hashing is slow on purpose, so a stranger must not be able to ask for it.
  await findLink(db, token);
  const hash = await hashPassword(password);
  return changeAccounts(db, async (transaction) => {
    const { id, kind, email, role } = await findLink(transaction, token);
    await transaction.accountLink.delete({ where: { id } });
    const account =
      kind === "invitation"
        ? await createAccount(transaction, { name: name ?? email, email, role }, "invitation")
        : await noteReset(transaction, email);
    await storePassword(transaction, account, hash);
    return email;
  });
}
