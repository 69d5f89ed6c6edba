import type { z } from "zod";
import type { Scope } from "#shared/scopes";
import type { Actor } from "../actor/actor";
import type { Stores } from "../stores";
import type { RestRoute } from "./procedure";

interface StreamCall<Query> {
  stores: Stores;
  actor: Actor;
  /** Its body is unread and unlimited, and its `signal` aborts when the caller goes away. */
  request: Request;
  params: Record<string, string>;
  query: Query;
}

/** A route under /api/v1 whose request or response is a file rather than JSON. */
export interface StreamRoute<Query extends z.ZodType = z.ZodType> extends RestRoute {
  scope: Scope;
  query?: Query;
  requestType?: string;
  responseType: string;
  response?: z.ZodType;
  handle(call: StreamCall<z.output<Query>>): Promise<Response>;
}

export function defineStreamRoute<Query extends z.ZodType>(
  route: StreamRoute<Query>,
): StreamRoute<Query> {
  return route;
}
