import { randomUUID } from "node:crypto";
import { hashPassword, verifyPassword } from "better-auth/crypto";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Database, Transaction } from "#platform/db/types";
import type { PasswordChange } from "#shared/accounts";
import { CorralError } from "#shared/errors";
import { changeAccounts, PASSWORD_PROVIDER } from "./accounts";
import { throttled } from "./throttle";

/** Also ends the account's sessions, except the one that the actor is using. */
export async function storePassword(
  transaction: Transaction,
  { id: accountId, sessionId }: Actor,
  hash: string,
): Promise<void> {
  const credential = { ownerId: accountId, providerId: PASSWORD_PROVIDER };
  await transaction.credential.deleteMany({ where: credential });
  await transaction.credential.create({
    data: { ...credential, id: randomUUID(), subject: accountId, password: hash },
  });
  await transaction.session.deleteMany({ where: { accountId, id: { not: sessionId ?? "" } } });
}

export async function changePassword(
  db: Database,
  actor: Actor,
  { current, password }: PasswordChange,
): Promise<void> {
  const stored = await db.credential.findFirst({
    where: { ownerId: actor.id, providerId: PASSWORD_PROVIDER },
    include: { account: { select: { email: true } } },
  });
  if (!stored?.password) throw new CorralError("account.noPassword");
  const guess = { hash: stored.password, password: current };
  if (!(await throttled(actor.id, () => verifyPassword(guess), Boolean))) {
    throw new CorralError("account.wrongPassword");
  }
  const hash = await hashPassword(password);
  await changeAccounts(db, async (transaction) => {
    await storePassword(transaction, actor, hash);
    await transaction.accountLink.deleteMany({ where: stored.account });
    await recordAudit(transaction, actor, {
      action: "account.changePassword",
      subjectId: actor.id,
      after: { name: actor.name },
    });
  });
}
