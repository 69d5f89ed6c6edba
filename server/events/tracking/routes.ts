import { Hono } from "hono";
import type { Authenticator } from "../../auth/authenticate";
import type { Stores } from "../../stores";

export function createTrackingRoutes(_stores: Stores, _authenticator: Authenticator): Hono {
  return new Hono();
}
