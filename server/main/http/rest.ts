import type { HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { requireScope } from "#kernel/actor/actor";
import { problemResponse } from "#kernel/procedure/problem";
import type { Context } from "#kernel/procedure/procedure";
import { CorralError } from "#shared/errors";
import { describeApi } from "./openapi";
import { listOperations } from "./operations";
import { LOOK_UPS_PER_REQUEST } from "./rate-limit";

function honoPath(path: string): string {
  return path.replace(/\{(\w+)\}/g, ":$1");
}

/** /api/v1. A caller is known, and has the scope, before any of the body is read. */
export function createRestApi(
  contextOf: (request: Request, cost?: number) => Promise<Context>,
): Hono<{ Bindings: HttpBindings }> {
  const api = new Hono<{ Bindings: HttpBindings }>();
  // The first match wins, so /a/b has to come before /a/{name}.
  const operations = listOperations().sort(
    (a, b) => Number(a.path > b.path) - Number(a.path < b.path),
  );

  // The description takes a tenth of a second to make, which a start should not wait for.
  let description: object | undefined;
  api.get("/openapi.json", () => {
    description ??= describeApi(operations);
    return Response.json(description);
  });

  for (const operation of operations) {
    const cost = operation.scope === "memberships:read" ? 1 / LOOK_UPS_PER_REQUEST : 1;
    api.on(operation.method, honoPath(operation.path), async ({ req, env }) => {
      const context = await contextOf(req.raw, cost);
      requireScope(context.actor, operation.scope);
      return operation.handle(context, req.raw, req.param(), env.outgoing);
    });
  }

  for (const path of new Set(operations.map((operation) => operation.path))) {
    const allowed = operations
      .flatMap((other) => (other.path === path ? other.method : []))
      .join(", ");
    api.all(honoPath(path), async ({ req }) => {
      await contextOf(req.raw);
      const error = new CorralError("request.wrongMethod", {
        path: req.path,
        method: req.method,
        allowed,
      });
      return problemResponse(error, { allow: allowed });
    });
  }

  api.all("*", async ({ req }) => {
    await contextOf(req.raw);
    throw new CorralError("request.noRoute", { path: req.path });
  });

  return api;
}
