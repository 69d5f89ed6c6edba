import { LRUCache } from "lru-cache";
import type { Actor, Authenticator } from "#kernel/actor/actor";
import { hashToken } from "#kernel/actor/tokens";
import type { Settings } from "#platform/config/settings";
import type { Database } from "#platform/db/types";
import { CorralError } from "#shared/errors";
import { SCOPES } from "#shared/scopes";
import { findKeyActor } from "../keys/keys";
import { isOwnOrigin } from "./origin";
import { COOKIE_PREFIX, type SignIn } from "./sign-in";

/** How long a revocation made on another instance can go unnoticed here. */
const CACHE_MS = 5000;
const SESSION_COOKIE = new RegExp(`(?:__Secure-)?${COOKIE_PREFIX}\\.session_token=[^;]+`, "g");

interface Sources {
  db: Database;
  settings: Settings;
  signIn: SignIn;
  /** The key that the command line finds in the data directory. It lasts until the server stops. */
  localKey?: string;
}

export function createAuthenticator({ db, settings, signIn, localKey }: Sources): Authenticator {
  // Look-ups are cached while still pending, so `forget` also drops those that began before it.
  const cache = new LRUCache<string, Promise<Actor | undefined>>({ max: 10_000, ttl: CACHE_MS });
  const builtInKeys = new Map<string, Actor>();
  for (const [id, name, key] of [
    ["admin-key", "CORRAL_ADMIN_KEY", settings.adminKey],
    ["local-key", "corral CLI", localKey],
  ] as const) {
    if (key) {
      builtInKeys.set(hashToken(key), { id, name, kind: "key", scopes: SCOPES });
    }
  }

  async function cached(
    key: string,
    find: () => Promise<Actor | undefined>,
  ): Promise<Actor | undefined> {
    const known = cache.get(key);
    const lookUp = known ?? find();
    if (!known) cache.set(key, lookUp);
    let actor: Actor | undefined;
    try {
      actor = await lookUp;
      return actor;
    } finally {
      // Misses are not kept, or guesses would push real keys out.
      if (!actor) cache.delete(key);
    }
  }

  async function findSession(cookieHeader: string | null | undefined): Promise<Actor | undefined> {
    const cookie = cookieHeader?.match(SESSION_COOKIE)?.join("; ");
    return cookie ? cached(cookie, () => signIn.findSessionActor(cookie)) : undefined;
  }

  async function byKey(key: string): Promise<Actor> {
    const hash = hashToken(key);
    const actor = builtInKeys.get(hash) ?? (await cached(hash, () => findKeyActor(db, hash)));
    if (!actor) {
      throw new CorralError("auth.badKey");
    }
    return actor;
  }

  async function bySession({ headers, method }: Request): Promise<Actor> {
    const actor = await findSession(headers.get("cookie"));
    if (!actor) {
      throw new CorralError("auth.required");
    }
    if (method !== "GET" && method !== "HEAD" && !isOwnOrigin(headers, settings.publicUrl)) {
      throw new CorralError("auth.foreignOrigin");
    }
    return actor;
  }

  return {
    authenticate(request): Promise<Actor> {
      const key = request.headers.get("authorization")?.match(/^Bearer +(.+)$/i)?.[1];
      return key ? byKey(key) : bySession(request);
    },
    byKey,
    findSession,
    forget: () => cache.clear(),
  };
}
