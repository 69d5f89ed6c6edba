import { CorralError } from "#shared/errors";
import { SCOPES, type Scope } from "#shared/scopes";

/** Whoever is behind a request or a job. */
export interface Actor {
  readonly id: string;
  readonly name: string;
  readonly kind: "account" | "key" | "link" | "system";
  /** The account itself, or the one that a key was made by. */
  readonly accountId?: string;
  readonly sessionId?: string;
  readonly scopes: readonly Scope[];
}

export const systemActor: Actor = { id: "system", name: "Corral", kind: "system", scopes: SCOPES };

export function requireScope(actor: Actor, scope: Scope): void {
  if (!actor.scopes.includes(scope)) {
    throw new CorralError("auth.missingScope", { scope });
  }
}

export interface Authenticator {
  /** By API key, or else by session. Throws if there is neither. */
  authenticate(request: Request): Promise<Actor>;
  byKey(key: string): Promise<Actor>;
  findSession(cookieHeader: string | null | undefined): Promise<Actor | undefined>;
  forget(): void;
}
