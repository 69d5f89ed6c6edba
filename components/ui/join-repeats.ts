import type { TRPCLink } from "@trpc/client";
import type { AnyTRPCRouter } from "@trpc/server";
import { share, tap } from "@trpc/server/observable";

/**
 * A tRPC link that sends a mutation once if it is repeated while in flight, as by a double click.
 * Both calls get its answer.
 */
export function joinRepeats<Router extends AnyTRPCRouter>(): TRPCLink<Router> {
  return () => {
    const underWay = new Map<string, ReturnType<ReturnType<TRPCLink<Router>>>>();
    return ({ op, next }) => {
      if (op.type !== "mutation") return next(op);
      const key = JSON.stringify([op.path, op.input]);
      const end = (): void => void underWay.delete(key);
      const call = underWay.get(key) ?? next(op).pipe(tap({ next: end, error: end }), share());
      underWay.set(key, call);
      return call;
    };
  };
}
