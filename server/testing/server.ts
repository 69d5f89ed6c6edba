import { createTRPCClient, httpLink, type TRPCClient } from "@trpc/client";
import { readOidcSettings } from "#admin/accounts/auth/oidc-settings";
import { createKey } from "#admin/accounts/keys/keys";
import { invite } from "#admin/accounts/links";
import { systemActor } from "#kernel/actor/actor";
import { createApp } from "#main/http/app";
import { listen, type RequestHandler } from "#main/http/listen";
import type { AppRouter } from "#main/http/router";
import { type Environment, localUrl } from "#platform/config/settings";
import { type Role, SCOPES, type Scope } from "#shared/scopes";
import { openTestStores } from "./stores";

export type TestServer = Awaited<ReturnType<typeof startTestServer>>;

interface CallOptions {
  /** The admin's by default; null sends none. */
  key?: string | null;
  headers?: Record<string, string>;
}

export function cookieOf(response: Response): string {
  return response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");
}

/** The whole API on a free port, over real stores. `pages` stands in for Next. */
export async function startTestServer({
  pages,
  env,
  ...options
}: {
  bucketShift?: number;
  clickhouseUrl?: string;
  /** Of a workspace that is there already. */
  dataDirectory?: string;
  pages?: RequestHandler;
  env?: Environment;
} = {}) {
  const listener = await listen({ host: "127.0.0.1", port: 0 });
  const url = localUrl({ host: "127.0.0.1", port: listener.port });
  const stores = await openTestStores(options, env);
  // The stores were opened before the port was known, and links are made from their settings.
  Object.assign(stores.settings, { port: listener.port, publicUrl: url });
  const app = createApp(stores, { pages, oidc: readOidcSettings(env ?? {}) });
  listener.serve(app);

  async function keyWith(scopes: readonly Scope[]): Promise<string> {
    return (await createKey(stores.db, systemActor, { name: "test", scopes: [...scopes] })).key;
  }
  const adminKey = await keyWith(SCOPES);

  /** A REST call, such as `rest("POST", "/estimate", { rule })`. */
  function rest(
    method: string,
    path: string,
    body?: unknown,
    { key = adminKey, headers }: CallOptions = {},
  ) {
    return fetch(`${url}/api/v1${path}`, {
      method,
      headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
  }

  function trpcWith(key: string): TRPCClient<AppRouter> {
    const headers = { authorization: `Bearer ${key}` };
    return createTRPCClient<AppRouter>({
      links: [httpLink({ url: `${url}/api/trpc`, methodOverride: "POST", headers })],
    });
  }

  /** Invites an account and accepts, as a browser would. */
  async function signUp(email: string, role: Role) {
    const password = "a long test password";
    const link = await invite(stores, systemActor, { email, role });
    const response = await fetch(`${url}/api/join`, {
      method: "POST",
      body: JSON.stringify({ token: new URL(link.url).searchParams.get("token"), password }),
    });
    const { user } = (await response.json()) as { user: { id: string } };
    return { id: user.id, email, password, cookie: cookieOf(response) };
  }

  return {
    url,
    routes: app.routes,
    signUp,
    stores,
    adminKey,
    keyWith,
    rest,
    trpcWith,
    trpc: trpcWith(adminKey),
    async close() {
      await listener.close();
      await stores.close();
    },
  };
}
