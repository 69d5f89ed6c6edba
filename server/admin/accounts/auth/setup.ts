import { hashPassword } from "better-auth/crypto";
import { hashToken, randomToken } from "#kernel/actor/tokens";
import type { Database, Transaction } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import type { Setup } from "#shared/setup";
import { createAccount } from "../accounts";
import { storePassword } from "../passwords";

/** There is one row, so a new link replaces the last one. */
const LINK_ID = "setup";
const LINK_LIFETIME_MS = 7 * 24 * 3600_000;

export async function needsSetup(db: Transaction): Promise<boolean> {
  return (await db.account.count()) === 0;
}

/** The one-time link that creates the admin, while there is no account. */
export async function issueSetupLink(db: Database, publicUrl: string): Promise<string | undefined> {
  if (!(await needsSetup(db))) {
    return undefined;
  }
  const token = randomToken();
  const link = { value: hashToken(token), expiresAt: new Date(Date.now() + LINK_LIFETIME_MS) };
  await db.verification.upsert({
    where: { id: LINK_ID },
    create: { id: LINK_ID, identifier: LINK_ID, ...link },
    update: link,
  });
  return `${publicUrl}/setup?token=${token}`;
}

export async function createAdmin(
  db: Database,
  { token, name, email, password }: Setup,
): Promise<void> {
  await db.$transaction(async (transaction) => {
    // Of requests that race, only one can delete the row.
    const { count } = await transaction.verification.deleteMany({
      where: { id: LINK_ID, value: hashToken(token), expiresAt: { gt: new Date() } },
    });
    if (!(await needsSetup(transaction))) {
      throw new CorralError("setup.alreadyDone");
    }
    if (count === 0) {
      throw new CorralError("setup.badLink");
    }
    const admin = await createAccount(transaction, { name, email, role: "admin" }, "setup");
    await storePassword(transaction, admin, await hashPassword(password));
  });
}
