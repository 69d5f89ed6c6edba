import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import type { Authenticator } from "../auth/authenticate";
import { createAdmin, needsSetup } from "../auth/setup";
import { CLIENT_ADDRESS_HEADER, type SignIn } from "../auth/sign-in";
import type { Database } from "../db/types";
import { setupSchema } from "../shared/setup";
import { invalidRequest } from "../trpc/failure";
import { readJson, withBoundedBody } from "./body";

type NodeApp = Hono<{ Bindings: HttpBindings }>;

/** The routes that need no account, because they lead to one. */
export function createAuthRoutes(
  db: Database,
  signIn: SignIn,
  authenticator: Authenticator,
): NodeApp {
  const routes: NodeApp = new Hono();

  routes.all("/auth/*", async ({ req, env }) => {
    const request = await withBoundedBody(req.raw);
    request.headers.set(CLIENT_ADDRESS_HEADER, env.incoming.socket.remoteAddress ?? "");
    const response = await signIn.handle(request);
    if (req.method === "POST" && response.ok) {
      // Signing out and changing a password both end sessions.
      authenticator.forget();
    }
    return response;
  });

  routes.get("/setup", async () => Response.json({ needed: await needsSetup(db) }));

  routes.post("/setup", async ({ req }) => {
    const { data: setup, error } = setupSchema.safeParse(await readJson(req.raw));
    if (error) {
      throw invalidRequest(error);
    }
    await createAdmin(db, setup);
    return signIn.withPassword(setup.email, setup.password, new Headers([...req.raw.headers]));
  });

  return routes;
}
