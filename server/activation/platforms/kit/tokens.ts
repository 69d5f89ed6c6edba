import type { Access } from "./define";
import type { Reply } from "./request";

/** A token is given up this long before its end, so that it outlasts an upload. */
const MARGIN_MS = 5 * 60_000;

export interface Grant {
  readonly accessToken: string;
  readonly lifetimeSeconds: number;
  /** If the platform handed out a new one. */
  readonly refreshToken?: string | undefined;
}

interface TokenSource {
  /** Is given the newest refresh token that the platform has handed out, if any. */
  grant(refreshToken: string | undefined): Promise<Grant>;
  isDead(reply: Reply): boolean;
}

export type Authorized = (send: (accessToken: string) => Promise<Reply>) => Promise<Reply>;

/** Sends with the kept token while it lasts. If the platform finds that dead, it sends once more with a new one. */
export function withShortLivedToken(
  access: Pick<Access, "tokens" | "keepTokens">,
  source: TokenSource,
): Authorized {
  let kept = access.tokens;

  async function renew(): Promise<string> {
    const grant = await source.grant(kept.refreshToken);
    const { accessToken, lifetimeSeconds, refreshToken = kept.refreshToken } = grant;
    const expiresAt = new Date(Date.now() + lifetimeSeconds * 1000).toISOString();
    kept = { accessToken, expiresAt, ...(refreshToken && { refreshToken }) };
    await access.keepTokens(kept);
    return accessToken;
  }

  return async (send) => {
    const { accessToken, expiresAt = "" } = kept;
    if (accessToken && Date.parse(expiresAt) - MARGIN_MS > Date.now()) {
      const reply = await send(accessToken);
      if (!source.isDead(reply)) return reply;
    }
    return send(await renew());
  };
}
