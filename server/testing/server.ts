import { createTRPCClient, httpLink, type TRPCClient } from "@trpc/client";
import { systemActor } from "../auth/actor";
import { createApp } from "../http/app";
import { listen, type RequestHandler } from "../http/listen";
import { createKey } from "../keys/keys";
import { localUrl } from "../settings";
import { SCOPES, type Scope } from "../shared/scopes";
import type { AppRouter } from "../trpc/root";
import { openTestStores } from "./stores";

export type TestServer = Awaited<ReturnType<typeof startTestServer>>;

interface CallOptions {
  /** The admin's by default; null sends none. */
  key?: string | null;
  headers?: Record<string, string>;
}

/** The whole API on a free port, over real stores. `pages` stands in for Next. */
export async function startTestServer({
  pages,
  ...options
}: {
  bucketShift?: number;
  pages?: RequestHandler;
} = {}) {
  const listener = await listen({ host: "127.0.0.1", port: 0 });
  const url = localUrl({ host: "127.0.0.1", port: listener.port });
  const stores = await openTestStores(options);
  // The stores were opened before the port was known, and links are made from their settings.
  Object.assign(stores.settings, { port: listener.port, publicUrl: url });
  listener.serve(createApp(stores, { pages }));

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

  return {
    url,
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
