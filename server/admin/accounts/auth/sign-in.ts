import { betterAuth } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { APIError } from "better-auth/api";
import type { Actor } from "#kernel/actor/actor";
import type { Settings } from "#platform/config/settings";
import type { Database } from "#platform/db/types";
import { log } from "#platform/runtime/log";
import { scopesOfRole } from "#shared/scopes";
import { PASSWORD_LENGTH } from "#shared/setup";
import { oidcPlugin } from "./oidc";
import type { OidcSettings } from "./oidc-settings";
import { isOwnOrigin } from "./origin";
import { type Attempt, currentAttempt, recordFailedSignIn, recordSignIn } from "./sign-in-audit";

/** Set from the socket, over anything the caller sent, so throttling cannot be dodged by a header. */
export const CLIENT_ADDRESS_HEADER = "x-corral-client-address";
export const COOKIE_PREFIX = "corral";

/** The part of better-auth that the rest of the server sees. */
export interface SignIn {
  /** Set when people can also sign in through OIDC. */
  provider: { name: string | undefined } | undefined;
  /** Answers /api/auth/*. */
  handle(request: Request): Promise<Response>;
  /** As `handle`, for a request that signs in or fails to. Either way it is audited. */
  attempt(request: Request, method: Attempt["method"], email?: string): Promise<Response>;
  /** The response sets the session cookie. */
  withPassword(email: string, password: string, headers: Headers): Promise<Response>;
  findSessionActor(cookie: string): Promise<Actor | undefined>;
}

export function createSignIn(
  db: Database,
  { publicUrl, secret }: Settings,
  oidc?: OidcSettings,
): SignIn {
  const auth = betterAuth({
    appName: "Corral",
    baseURL: publicUrl,
    secret,
    database: prismaAdapter(db, { provider: "postgresql" }),
    // Here a user is a person in the data, so better-auth's models go by other names.
    user: {
      modelName: "Account",
      additionalFields: {
        role: { type: "string", input: false, defaultValue: "viewer" },
        deactivatedAt: { type: "date", input: false, required: false },
      },
    },
    session: { modelName: "Session", fields: { userId: "accountId" } },
    account: {
      modelName: "Credential",
      fields: { userId: "ownerId", accountId: "subject" },
      encryptOAuthTokens: true,
      // Nobody signs up here, so every account's address was given by an admin or the provider.
      accountLinking: { requireLocalEmailVerified: false },
    },
    plugins: oidc ? [oidcPlugin(db, oidc)] : [],
    onAPIError: { errorURL: "/sign-in" },
    databaseHooks: {
      session: {
        create: {
          async before({ userId }) {
            const isActive = await db.$transaction(async (transaction) => {
              const [account] = await transaction.account.updateManyAndReturn({
                where: { id: userId, deactivatedAt: null },
                data: { signedInAt: new Date() },
              });
              if (account) await recordSignIn(transaction, account);
              return account !== undefined;
            });
            if (!isActive) {
              throw new APIError("FORBIDDEN", {
                code: "account_deactivated",
                message: "This account is deactivated.",
              });
            }
          },
        },
      },
    },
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
      // By address, and so shared by a whole office. Guesses at one account have a limit of their own.
      customRules: { "/sign-in/*": { window: 10, max: 100 }, "/get-session": false },
    },
    advanced: {
      cookiePrefix: COOKIE_PREFIX,
      useSecureCookies: publicUrl.startsWith("https:"),
      // Left unset, the check is off under NODE_ENV=test.
      disableOriginCheck: false,
      ipAddress: { ipAddressHeaders: [CLIENT_ADDRESS_HEADER] },
    },
    telemetry: { enabled: false },
    logger: {
      level: "warn",
      // better-auth calls it an error when it turns someone away, which is no fault of the server.
      log: (level, message, err) => log[err instanceof Error ? level : "warn"]({ err }, message),
    },
  });

  async function audited(
    headers: Headers,
    given: Pick<Attempt, "method" | "email">,
    signIn: () => Promise<Response>,
  ): Promise<Response> {
    const attempt: Attempt = { ...given, address: headers.get(CLIENT_ADDRESS_HEADER) ?? "" };
    const response = await currentAttempt.run(attempt, signIn);
    // A throttled request has tried nothing, and must cost the database nothing.
    if (!attempt.hasSucceeded && response.status !== 429) await recordFailedSignIn(db, attempt);
    return response;
  }

  return {
    provider: oidc && { name: oidc.name },
    handle: (request) => auth.handler(request),
    attempt: (request, method, email) =>
      audited(request.headers, { method, email }, () => auth.handler(request)),
    withPassword: (email, password, headers) =>
      audited(headers, { method: "password", email }, () =>
        auth.api.signInEmail({ body: { email, password }, headers, asResponse: true }),
      ),
    async findSessionActor(cookie): Promise<Actor | undefined> {
      // The browser's own look at its session extends it, because only that can renew the cookie.
      const session = await auth.api.getSession({
        headers: new Headers({ cookie }),
        query: { disableRefresh: true },
      });
      if (!session || session.user.deactivatedAt) {
        return undefined;
      }
      const { id, name, role } = session.user;
      return {
        id,
        name,
        kind: "account",
        accountId: id,
        sessionId: session.session.id,
        scopes: scopesOfRole(role),
      };
    },
  };
}
