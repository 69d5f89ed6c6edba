import { initTRPC } from "@trpc/server";
import { CorralError } from "#shared/errors";
import type { Scope } from "#shared/scopes";
import { type Actor, requireScope } from "../actor/actor";
import { storesFor } from "../catalog/view";
import type { Stores } from "../stores";
import { describeFailure } from "./failure";

export interface Context {
  stores: Stores;
  actor: Actor;
  /** Makes a revocation take effect at once, instead of when the cached key or session expires. */
  forgetCredentials?(): void;
  /** Refuses input that would tell the actor what they may not see, whichever procedure it is for. */
  screenInput?(stores: Stores, input: unknown): Promise<void>;
}

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

/** A route under /api/v1. `{name}` in the path is a field of its input. */
export interface RestRoute {
  method: Method;
  path: `/${string}`;
  summary: string;
}

export interface ProcedureMeta {
  scope?: Scope;
  route?: `${Method} /${string}` | undefined;
  /** What its route does, for the OpenAPI document. */
  summary?: string;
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

/**
 * The only way to make a procedure, so none can be without a scope or see a tag that its actor may not.
 * With a `route`, such as `GET /tags/{key}`, it also answers under /api/v1, and needs a `summary` in its `meta`.
 */
export function procedureWith(scope: Scope, route?: ProcedureMeta["route"]): typeof trpc.procedure {
  return trpc.procedure.meta({ scope, route }).use(async ({ ctx, next, signal, getRawInput }) => {
    requireScope(ctx.actor, scope);
    const stores = storesFor(ctx.actor, ctx.stores);
    await ctx.screenInput?.(stores, await getRawInput());
    const result = await next({ ctx: { stores } });
    if (!result.ok && signal?.aborted) {
      throw new CorralError("request.abandoned");
    }
    return result;
  });
}
