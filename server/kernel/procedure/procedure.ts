import { initTRPC } from "@trpc/server";
import { CorralError } from "../../shared/errors";
import type { Scope } from "../../shared/scopes";
import { type Actor, requireScope } from "../actor/actor";
import { storesFor } from "../catalog/view";
import type { Stores } from "../stores";
import { describeFailure } from "./failure";

export interface Context {
  stores: Stores;
  actor: Actor;
  /** Makes a revocation take effect at once, instead of when the cached key or session expires. */
  forgetCredentials?(): void;
}

/** Where a procedure also answers under /api/v1. `{name}` in the path is a field of its input. */
export interface RestRoute {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: `/${string}`;
  summary: string;
}

export interface ProcedureMeta {
  scope: Scope;
  rest?: RestRoute;
}

const trpc = initTRPC
  .context<Context>()
  .meta<ProcedureMeta>()
  .create({
    // Sees every failure, including those before a procedure is reached.
    errorFormatter({ shape, error }) {
      const { notice, status } = describeFailure(error);
      return { code: shape.code, message: notice.message, data: { httpStatus: status, notice } };
    },
  });

export const router = trpc.router;
export const mergeRouters = trpc.mergeRouters;

/** The only way to make a procedure, so none can be without a scope or see a tag that its actor may not. */
export function procedureWith(scope: Scope, rest?: RestRoute): typeof trpc.procedure {
  return trpc.procedure.meta({ scope, rest }).use(async ({ ctx, next, signal }) => {
    requireScope(ctx.actor, scope);
    const result = await next({ ctx: { stores: storesFor(ctx.actor, ctx.stores) } });
    if (!result.ok && signal?.aborted) {
      throw new CorralError("request.abandoned");
    }
    return result;
  });
}
