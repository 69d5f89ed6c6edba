import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Account as AccountRow } from "#platform/db/generated/client";
import type { Database, Transaction } from "#platform/db/types";
import type { Account, AccountEdit } from "#shared/accounts";
import { CorralError } from "#shared/errors";
import { type Role, scopesOfRole } from "#shared/scopes";
import { revokeKeys } from "./keys/keys";

/** better-auth's name for a password. */
export const PASSWORD_PROVIDER = "credential";

const WITH_METHODS = { credentials: { select: { providerId: true } } } as const;

function toAccount(row: AccountRow & { credentials: { providerId: string }[] }): Account {
  const methods = row.credentials.map(({ providerId }) =>
    providerId === PASSWORD_PROVIDER ? "password" : "oidc",
  );
  return {
    id: row.id,
    name: row.name,
    email: row.email,
    role: row.role as Role,
    active: row.deactivatedAt === null,
    methods: [...new Set(methods)],
    createdAt: row.createdAt.toISOString(),
    signedInAt: row.signedInAt?.toISOString() ?? null,
  };
}

export async function listAccounts(db: Transaction): Promise<Account[]> {
  const rows = await db.account.findMany({ include: WITH_METHODS, orderBy: { name: "asc" } });
  return rows.map(toAccount);
}

export async function readAccount(db: Transaction, id: string | undefined): Promise<Account> {
  const row = await db.account.findUnique({ where: { id: id ?? "" }, include: WITH_METHODS });
  if (!row) throw new CorralError("account.notFound");
  return toAccount(row);
}

/** Changes to accounts take turns, or two admins could each demote the other. */
export function changeAccounts<Result>(
  db: Database,
  change: (transaction: Transaction) => Promise<Result>,
): Promise<Result> {
  return db.$transaction(async (transaction) => {
    await transaction.$queryRaw`SELECT id FROM "Workspace" FOR UPDATE`;
    return change(transaction);
  });
}

/** Whoever grants a role, or takes over an account that has it, must hold all that it allows. */
export function requireRole(actor: Actor, role: Role): void {
  for (const scope of scopesOfRole(role)) requireScope(actor, scope);
}

/** `through` says what let the account in. It is the actor of its own creation. */
export async function createAccount(
  transaction: Transaction,
  details: { name: string; email: string; role: string },
  through: "setup" | "invitation" | "domain",
): Promise<Actor> {
  const id = randomUUID();
  await transaction.account.create({ data: { id, ...details } });
  const actor: Actor = { id, name: details.name, kind: "account", scopes: [] };
  await recordAudit(transaction, actor, {
    action: "account.create",
    subjectId: id,
    after: { ...details, through },
  });
  return actor;
}

export function editAccount(db: Database, actor: Actor, edit: AccountEdit): Promise<Account> {
  const { id } = edit;
  return changeAccounts(db, async (transaction) => {
    const account = await readAccount(transaction, id);
    const { email } = account;
    const { name = account.name, role = account.role, active = account.active } = edit;
    const before = { name: account.name, email, role: account.role, active: account.active };
    const after = { name, email, role, active };
    requireRole(actor, before.role);
    requireRole(actor, role);
    if (isDeepStrictEqual(before, after)) return account;

    const otherAdmins = { role: "admin", deactivatedAt: null, id: { not: id } };
    const leavesAdmins = before.active && before.role === "admin" && !(active && role === "admin");
    if (leavesAdmins && (await transaction.account.count({ where: otherAdmins })) === 0) {
      throw new CorralError("account.lastAdmin", { name: before.name });
    }

    const switched = active !== before.active;
    const deactivatedAt = active ? null : new Date();
    await transaction.account.update({
      where: { id },
      data: { name, role, ...(switched && { deactivatedAt }) },
    });
    if (!active || role !== before.role) {
      await transaction.accountLink.deleteMany({ where: { OR: [{ issuerId: id }, { email }] } });
    }
    if (!active) {
      await transaction.session.deleteMany({ where: { accountId: id } });
      await revokeKeys(transaction, actor, { accountId: id });
    }
    await recordAudit(transaction, actor, {
      action: `account.${switched ? (active ? "reactivate" : "deactivate") : "update"}`,
      subjectId: id,
      before,
      after,
    });
    return readAccount(transaction, id);
  });
}
