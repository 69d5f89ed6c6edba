import { AsyncLocalStorage } from "node:async_hooks";
import { z } from "zod";
import type { Actor } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import { toStorableText } from "#platform/db/json";
import type { Database, Transaction } from "#platform/db/types";

export interface Attempt {
  readonly method: "password" | "sso";
  /** The caller's network address. */
  readonly address: string;
  /** As typed, or as the provider gave it. It is never stored, since a password may have been typed there. */
  email?: string | undefined;
  hasSucceeded?: boolean;
}

/** The request that is trying to sign in, for better-auth's hooks. */
export const currentAttempt = new AsyncLocalStorage<Attempt>();

const SIGNED_IN = "account.signIn";
const FAILED = "account.failSignIn";
const ADDRESSES_KEPT = 10;

const anonymous: Actor = { id: "anonymous", name: "Anonymous", kind: "system", scopes: [] };

const failuresSchema = z.object({
  attempts: z.int(),
  methods: z.array(z.string()),
  addresses: z.array(z.string()),
});

/** Part of the transaction that notes the sign-in on the account. */
export async function recordSignIn(
  transaction: Transaction,
  { id, name }: { id: string; name: string },
): Promise<void> {
  const attempt = currentAttempt.getStore();
  await recordAudit(
    transaction,
    { id, name, kind: "account", scopes: [] },
    {
      action: SIGNED_IN,
      subjectType: "account",
      subjectId: id,
      after: { name, method: attempt?.method, address: attempt?.address },
    },
  );
  if (attempt) attempt.hasSucceeded = true;
}

/**
 * One entry counts an account's failures until it next signs in, and one counts those of all unknown
 * addresses until anyone does. So only people who can sign in make the log grow.
 */
export function recordFailedSignIn(
  db: Database,
  { method, address, email = "" }: Attempt,
): Promise<void> {
  return db.$transaction(async (transaction) => {
    await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${FAILED}))`;
    const account = await transaction.account.findUnique({
      where: { email: toStorableText(email.toLowerCase()) },
    });
    const subject = { subjectType: "account", subjectId: account?.id ?? "unknown" };
    const latest = await transaction.auditEntry.findFirst({
      where: {
        OR: [
          { action: FAILED, ...subject },
          { action: SIGNED_IN, ...(account && subject) },
        ],
      },
      orderBy: { id: "desc" },
    });
    const open = latest?.action === FAILED ? latest : undefined;
    const earlier = open && failuresSchema.parse(open.after);
    const after = {
      name: account?.name,
      attempts: (earlier?.attempts ?? 0) + 1,
      lastAt: new Date().toISOString(),
      methods: [...new Set([method, ...(earlier?.methods ?? [])])],
      addresses: [...new Set([address, ...(earlier?.addresses ?? [])])].slice(0, ADDRESSES_KEPT),
    };
    if (open) await transaction.auditEntry.update({ where: { id: open.id }, data: { after } });
    else await recordAudit(transaction, anonymous, { action: FAILED, ...subject, after });
  });
}
