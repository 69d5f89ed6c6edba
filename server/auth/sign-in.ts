import { betterAuth } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import type { Database } from "../db/types";
import { log } from "../log";
import type { Settings } from "../settings";
import { scopesOfRole } from "../shared/scopes";
import { PASSWORD_LENGTH } from "../shared/setup";
import type { Actor } from "./actor";
import { isOwnOrigin } from "./origin";

/** Set from the socket, over anything the caller sent, so throttling cannot be dodged by a header. */
export const CLIENT_ADDRESS_HEADER = "x-corral-client-address";
export const COOKIE_PREFIX = "corral";

/** The part of better-auth that the rest of the server sees. */
export interface SignIn {
  /** Answers /api/auth/*. */
  handle(request: Request): Promise<Response>;
  /** The response sets the session cookie. */
  withPassword(email: string, password: string, headers: Headers): Promise<Response>;
  findSessionActor(cookie: string): Promise<Actor | undefined>;
}

export function createSignIn(db: Database, { publicUrl, secret }: Settings): SignIn {
  const auth = betterAuth({
    appName: "Corral",
    baseURL: publicUrl,
    secret,
    database: prismaAdapter(db, { provider: "postgresql" }),
    // Here a user is a person in the data, so better-auth's models go by other names.
    user: {
      modelName: "Account",
      additionalFields: { role: { type: "string", input: false, defaultValue: "viewer" } },
    },
    session: { modelName: "Session", fields: { userId: "accountId" } },
    account: { modelName: "Credential", fields: { userId: "accountId", accountId: "subject" } },
    verification: { modelName: "Verification" },
    emailAndPassword: {
      enabled: true,
      disableSignUp: true,
      minPasswordLength: PASSWORD_LENGTH.min,
      maxPasswordLength: PASSWORD_LENGTH.max,
    },
    trustedOrigins: (request) =>
      request && isOwnOrigin(request.headers, publicUrl) ? [request.headers.get("origin")] : [],
    rateLimit: {
      enabled: true,
      customRules: { "/sign-in/email": { window: 10, max: 5 }, "/get-session": false },
    },
    advanced: {
      cookiePrefix: COOKIE_PREFIX,
      useSecureCookies: publicUrl.startsWith("https:"),
      // Left unset, the check is off under NODE_ENV=test.
      disableOriginCheck: false,
      ipAddress: { ipAddressHeaders: [CLIENT_ADDRESS_HEADER] },
    },
    telemetry: { enabled: false },
    logger: { level: "warn", log: (level, message, err) => log[level]({ err }, message) },
  });

  return {
    handle: (request) => auth.handler(request),
    withPassword: (email, password, headers) =>
      auth.api.signInEmail({ body: { email, password }, headers, asResponse: true }),
    async findSessionActor(cookie): Promise<Actor | undefined> {
      // The browser's own look at its session extends it, because only that can renew the cookie.
      const session = await auth.api.getSession({
        headers: new Headers({ cookie }),
        query: { disableRefresh: true },
      });
      if (!session) {
        return undefined;
      }
      const { id, name, role } = session.user;
      return { id, name, kind: "account", scopes: scopesOfRole(role) };
    },
  };
}
