import { type Actor, requireScope } from "#kernel/actor/actor";
import { hashToken, randomToken } from "#kernel/actor/tokens";
import { recordAudit } from "#kernel/audit/record";
import type { ApiKey as KeyRow } from "#platform/db/generated/client";
import type { Database, Transaction } from "#platform/db/types";
import { log } from "#platform/runtime/log";
import { CorralError } from "#shared/errors";
import type { ApiKey, CreatedKey, KeyDraft } from "#shared/keys";
import { knownScopes, SCOPES, scopesOfRole } from "#shared/scopes";

const KEY_PREFIX = "corral_";
const SHOWN_CHARACTERS = KEY_PREFIX.length + 5;
const LAST_USED_STEP_MS = 60_000;

function toApiKey(row: KeyRow): ApiKey {
  return {
    id: row.id,
    name: row.name,
    prefix: row.prefix,
    scopes: knownScopes(row.scopes),
    createdBy: row.creatorName,
    createdAt: row.createdAt.toISOString(),
    lastUsedAt: row.lastUsedAt?.toISOString() ?? null,
    revokedAt: row.revokedAt?.toISOString() ?? null,
  };
}

export async function listKeys(db: Database): Promise<ApiKey[]> {
  return (await db.apiKey.findMany({ orderBy: { createdAt: "desc" } })).map(toApiKey);
}

export async function createKey(db: Database, actor: Actor, draft: KeyDraft): Promise<CreatedKey> {
  const scopes = knownScopes(draft.scopes);
  for (const scope of scopes) {
    requireScope(actor, scope);
  }
  const key = KEY_PREFIX + randomToken();
  return db.$transaction(async (transaction) => {
    const row = await transaction.apiKey.create({
      data: {
        name: draft.name,
        scopes,
        hash: hashToken(key),
        prefix: key.slice(0, SHOWN_CHARACTERS),
        accountId: actor.accountId,
        creatorId: actor.id,
        creatorName: actor.name,
      },
    });
    await recordAudit(transaction, actor, {
      action: "key.create",
      subjectId: row.id,
      after: { name: row.name, scopes },
    });
    return { ...toApiKey(row), key };
  });
}

export async function revokeKeys(
  transaction: Transaction,
  actor: Actor,
  where: { id: string } | { accountId: string },
): Promise<void> {
  const revoked = await transaction.apiKey.updateManyAndReturn({
    where: { ...where, revokedAt: null },
    data: { revokedAt: new Date() },
  });
  for (const { id, name, scopes } of revoked) {
    await recordAudit(transaction, actor, {
      action: "key.revoke",
      subjectId: id,
      before: { name, scopes },
    });
  }
}

/** Revoking a key twice changes nothing. */
export function revokeKey(db: Database, actor: Actor, id: string): Promise<ApiKey> {
  return db.$transaction(async (transaction) => {
    await revokeKeys(transaction, actor, { id });
    const row = await transaction.apiKey.findUnique({ where: { id } });
    if (!row) {
      throw new CorralError("key.notFound", { id });
    }
    return toApiKey(row);
  });
}

/** Whom the key with this hash acts as, unless it is unknown or revoked. Notes that it was used. */
export async function findKeyActor(db: Database, hash: string): Promise<Actor | undefined> {
  const row = await db.apiKey.findUnique({
    where: { hash, revokedAt: null },
    include: { account: true },
  });
  if (!row || row.account?.deactivatedAt) {
    return undefined;
  }
  if (Date.now() - (row.lastUsedAt?.getTime() ?? 0) > LAST_USED_STEP_MS) {
    await db.apiKey
      .updateMany({ where: { hash }, data: { lastUsedAt: new Date() } })
      .catch((error) => log.warn({ err: error, key: row.id }, "Could not note a key's use"));
  }
  const allowed = row.account ? scopesOfRole(row.account.role) : SCOPES;
  const scopes = allowed.filter((scope) => row.scopes.includes(scope));
  return { id: row.id, name: row.name, kind: "key", accountId: row.account?.id, scopes };
}
