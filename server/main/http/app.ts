import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { fetchRequestHandler } from "@trpc/server/adapters/fetch";
import { Hono } from "hono";
import { createLinkRoutes } from "#activation/links/routes";
import { createAuthenticator } from "#admin/accounts/auth/authenticate";
import type { OidcSettings } from "#admin/accounts/auth/oidc-settings";
import { createSignIn } from "#admin/accounts/auth/sign-in";
import { createTrackingRoutes } from "#ingest/events/tracking/routes";
import { withBoundedBody } from "#kernel/procedure/body";
import { describeFailure } from "#kernel/procedure/failure";
import { problemResponse } from "#kernel/procedure/problem";
import type { Context } from "#kernel/procedure/procedure";
import type { Stores } from "#kernel/stores";
import { refuseProbes } from "#library/personal/probes";
import { CorralError } from "#shared/errors";
import { createAuthRoutes } from "./auth-routes";
import type { RequestHandler } from "./listen";
import { observeRequest } from "./observe";
import { guardPages } from "./page-guard";
import { createRateLimit } from "./rate-limit";
import { createRestApi } from "./rest";
import { appRouter } from "./router";
import { protectResponse } from "./security-headers";
import { sendJson } from "./send-json";

const API_PATH = /^\/(api|p|v1)(\/|\?|$)/;
/** These read the database for callers with no key or account, who are limited by their address. */
const OPEN_PATH = /^\/(p\/|api\/(setup|join|auth)\b)/;

interface AppOptions {
  localKey?: string;
  oidc?: OidcSettings;
  /** Without it, only the API is served. */
  pages?: RequestHandler;
}

export type App = RequestHandler & { routes: readonly { method: string; path: string }[] };

export function createApp(stores: Stores, { localKey, oidc, pages }: AppOptions = {}): App {
  const { db, settings } = stores;
  const signIn = createSignIn(db, settings, oidc);
  const authenticator = createAuthenticator({ db, settings, signIn, localKey });

  const limitRate = createRateLimit(settings.rateLimit);
  const overTls = settings.publicUrl.startsWith("https:");

  async function contextOf(request: Request, cost?: number): Promise<Context> {
    const actor = await authenticator.authenticate(request);
    limitRate(actor.id, cost);
    return { stores, actor, forgetCredentials: authenticator.forget, screenInput: refuseProbes };
  }

  async function answerTrpc(request: Request): Promise<Response> {
    // Nothing is read for a stranger, but tRPC must be the one to refuse, in its own format.
    const admitted = contextOf(request).then(async (context) => ({
      context,
      request: await withBoundedBody(request),
    }));
    return fetchRequestHandler({
      endpoint: "/api/trpc",
      router: appRouter,
      req: (await admitted.catch(() => ({ request }))).request,
      createContext: async () => (await admitted).context,
      allowMethodOverride: true,
      allowBatching: false,
    });
  }

  const app = new Hono<{ Bindings: HttpBindings }>();
  app.get("/api/health", ({ env }) => sendJson(env.outgoing, { status: "ok" }));
  app.route("/api", createAuthRoutes(db, signIn, authenticator, settings));
  app.on(["GET", "POST"], "/api/trpc/*", ({ req }) => answerTrpc(req.raw));
  app.route("/api/v1", createRestApi(contextOf));
  app.route("/v1", createTrackingRoutes(stores, authenticator));
  app.route("/p", createLinkRoutes(stores));
  app.notFound(({ req }) =>
    problemResponse(new CorralError("request.noRoute", { path: req.path })),
  );
  app.onError((error, { req }) =>
    problemResponse(
      req.raw.signal.aborted ? new CorralError("request.abandoned") : describeFailure(error),
    ),
  );

  // Next shares this process, and expects the real Request and Response.
  const answerApi = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const answerPage = pages && guardPages(authenticator, pages);

  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    observeRequest(request, response);
    protectResponse(response, overTls);
    if (answerPage && !API_PATH.test(request.url ?? "")) {
      return answerPage(request, response);
    }
    response.setHeader("cache-control", "no-store");
    if (OPEN_PATH.test(request.url ?? "")) limitRate(request.socket.remoteAddress ?? "");
    return answerApi(request, response);
  };
  return Object.assign(answer, { routes: app.routes });
}
