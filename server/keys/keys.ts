import { recordAudit } from "../audit/record";
import { type Actor, requireScope } from "../auth/actor";
import { hashToken, randomToken } from "../auth/tokens";
import type { ApiKey as KeyRow } from "../db/generated/client";
import type { Database } from "../db/types";
import { log } from "../log";
import { CorralError } from "../shared/errors";
import type { ApiKey, CreatedKey, KeyDraft } from "../shared/keys";
import { knownScopes } from "../shared/scopes";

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
        creatorId: actor.id,
        creatorName: actor.name,
      },
    });
    await recordAudit(transaction, actor, {
      action: "key.create",
      subjectType: "key",
      subjectId: row.id,
      after: { name: row.name, scopes },
    });
    return { ...toApiKey(row), key };
  });
}

/** Revoking a key twice changes nothing. */
export function revokeKey(db: Database, actor: Actor, id: string): Promise<ApiKey> {
  return db.$transaction(async (transaction) => {
    const { count } = await transaction.apiKey.updateMany({
      where: { id, revokedAt: null },
      data: { revokedAt: new Date() },
    });
    const row = await transaction.apiKey.findUnique({ where: { id } });
    if (!row) {
      throw new CorralError("key.notFound", { id });
    }
    if (count > 0) {
      await recordAudit(transaction, actor, {
        action: "key.revoke",
        subjectType: "key",
        subjectId: id,
        before: { name: row.name, scopes: row.scopes },
      });
    }
    return toApiKey(row);
  });
}

/** Whom the key with this hash acts as, unless it is unknown or revoked. Notes that it was used. */
export async function findKeyActor(db: Database, hash: string): Promise<Actor | undefined> {
  const row = await db.apiKey.findUnique({ where: { hash, revokedAt: null } });
  if (!row) {
    return undefined;
  }
  if (Date.now() - (row.lastUsedAt?.getTime() ?? 0) > LAST_USED_STEP_MS) {
    await db.apiKey
      .updateMany({ where: { hash }, data: { lastUsedAt: new Date() } })
      .catch((error) => log.warn({ err: error, key: row.id }, "Could not note a key's use"));
  }
  return { id: row.id, name: row.name, kind: "key", scopes: knownScopes(row.scopes) };
}
